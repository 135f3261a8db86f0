import type { VNode } from 'preact'
import { ActionButton } from '../../../doors/console/web/parts/action-button.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { call, type OutputOf } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { type Allowable, holderOf } from '../grants/wording.ts'

type Grant = OutputOf<'grants'>[number]

const meanings: Record<string, (scope?: string) => string> = {
  exec: () => "Run commands, and so do all that this peer's user can",
  native: () => "Run native steps, and so do all that this peer's user can",
  fetch: origin => `Send requests to ${origin}`,
  write: share => `Write and remove files in the share ${share}`,
}

export function GrantsCard(): VNode {
  // Each change of a grant is audited.
  const grants = useAnswer('grants', {}, ['audit', 'peers'])
  return (
    <Card title="Grants">
      <Loaded answer={grants}>
        {rows => (
          <Table
            rows={rows}
            keyOf={({ ability, owner, scope }) => `${ability} ${owner} ${scope}`}
            empty="No agent can run commands, send requests or write files here."
            columns={{
              'Agents of': holderOf,
              May: ({ ability, scope }) => meanings[ability]?.(scope),
              Actions: grant => <ActionButton act={() => withdraw(grant)}>Withdraw</ActionButton>,
            }}
          />
        )}
      </Loaded>
    </Card>
  )
}

async function withdraw({ ability, owner: to, scope }: Grant): Promise<unknown> {
  if (ability !== 'write') {
    const origins = scope === undefined ? [] : [scope]
    return call('disallow', { abilities: [ability as Allowable], to, origins })
  }
  const share = (await call('shares', {})).find(({ name }) => name === scope)
  return share && call('share', { name: share.name, folder: share.folder, write: false, to })
}
