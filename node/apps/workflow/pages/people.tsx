import type { VNode } from 'preact'
import { ActionForm, Field, Options } from '../../../doors/console/web/parts/form.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Badge, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { holdsText, standInsText } from '../wording.ts'

export function People(): VNode {
  const people = useAnswer('workflow-people', {}, ['workflow', 'peers'])
  const names = people.value?.map(({ person }) => person) ?? []
  return (
    <Card title="People">
      <Loaded answer={people}>
        {rows => (
          <Table
            rows={rows}
            keyOf={row => row.key}
            empty=""
            columns={{
              Person: ({ person, key, present }) => (
                <span title={key}>
                  {person}{' '}
                  <Badge tone={present ? 'good' : 'warn'}>{present ? 'present' : 'away'}</Badge>
                </span>
              ),
              Roles: row => holdsText(row) || undefined,
              'Stand-in': row => standInsText(row) || undefined,
            }}
          />
        )}
      </Loaded>
      <details>
        <summary>Name a stand-in</summary>
        <ActionForm
          verb="Save"
          act={typed => call('workflow-stand-in', { for: typed.for, by: typed.by ?? null })}
        >
          <Field label="For">
            <select name="for">
              <option value="">Me</option>
              <Options values={names} />
            </select>
          </Field>
          <Field label="Stand-in">
            <select name="by">
              <option value="">Nobody</option>
              <Options values={names} />
            </select>
          </Field>
        </ActionForm>
        <p class="muted">
          Your own holds everywhere. One for someone else holds in the processes that you start.
        </p>
      </details>
    </Card>
  )
}
