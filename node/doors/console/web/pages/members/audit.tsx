import type { VNode } from 'preact'
import { Card } from '../../parts/layout.tsx'
import { Name } from '../../parts/links.tsx'
import { Badge, Loaded } from '../../parts/states.tsx'
import { Table } from '../../parts/table.tsx'
import { useAnswer } from '../../peer/use-answer.ts'
import { timeOf } from '../../wording.ts'

const tones = {
  tampering: 'bad',
  refusal: 'warn',
  membership: 'plain',
  upgrade: 'plain',
  rollback: 'warn',
  grant: 'plain',
  use: 'plain',
} as const

export function AuditLog(): VNode {
  const audit = useAnswer('audit', {}, ['audit'])
  return (
    <Card title="Audit log">
      <Loaded answer={audit}>
        {entries => (
          <Table
            rows={entries.toSorted((one, other) => other.at.localeCompare(one.at))}
            place="audit"
            empty="Nothing yet. Refusals, tampering and changes of membership come here."
            columns={{
              Time: entry => timeOf(entry.at),
              Kind: entry => <Badge tone={tones[entry.kind]}>{entry.kind}</Badge>,
              Peer: entry => entry.peer && <Name>{entry.peer}</Name>,
              What: ({ agent, reason, skipped }) =>
                [
                  agent && `${agent}:`,
                  reason,
                  skipped && `(${skipped} more came too fast to record)`,
                ]
                  .filter(Boolean)
                  .join(' '),
            }}
          />
        )}
      </Loaded>
    </Card>
  )
}
