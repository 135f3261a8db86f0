import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { InstanceView } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionButton } from '../../../doors/console/web/parts/action-button.tsx'
import { Card, Facts } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { changeText } from '../wording.ts'

interface Holders {
  role: string
  people: string[]
}

/** The ticks of each role: the saved holders, until someone changes them. */
export function useTicks(saved: Holders[]): [Holders[], (role: string, people?: string[]) => void] {
  const [changed, setChanged] = useState(new Map<string, string[] | undefined>())
  const ticks = saved.map(({ role, people }) => ({ role, people: changed.get(role) ?? people }))
  return [ticks, (role, people) => setChanged(before => new Map(before).set(role, people))]
}

export function differ(one: string[], other: string[] = []): boolean {
  return one.toSorted().join() !== other.toSorted().join()
}

export function useMemberNames(): string[] {
  const people = useAnswer('workflow-people', {}, ['peers']).value ?? []
  return people.map(({ person }) => person)
}

interface TicksProps extends Holders {
  members: string[]
  remark?: string | false | undefined
  onChange(people: string[]): void
}

export function Ticks({ role, people, members, remark, onChange }: TicksProps): VNode {
  const toggled = (name: string): string[] =>
    people.includes(name) ? people.filter(it => it !== name) : [...people, name]
  return (
    <fieldset class="row choices">
      <legend>{role}</legend>
      {[...new Set([...members, ...people])].map(name => (
        <label key={name}>
          <input
            type="checkbox"
            checked={people.includes(name)}
            onChange={() => onChange(toggled(name))}
          />{' '}
          {name}
        </label>
      ))}
      {remark && <span class="muted">{remark}</span>}
    </fieldset>
  )
}

interface AssignProps extends Holders {
  process: string
  onDone(): void
}

/** Keeps a definition's holders. A running process follows only if it is ticked. */
export function Assign({ process, role, people, onDone }: AssignProps): VNode {
  const input = { process, role, people }
  const preview = useAnswer('workflow-assign-preview', input, ['workflow'])
  const [running, setRunning] = useState<string[]>([])
  const toggle = (id: string): void =>
    setRunning(running.includes(id) ? running.filter(it => it !== id) : [...running, id])
  return (
    <div class="explanation">
      <Loaded answer={preview}>
        {({ changes }) => (
          <>
            <p>
              These ticks count if you start it now. Assign them to keep them for later ones
              {changes.length > 0 ? ', and for the running processes that you tick:' : '.'}
            </p>
            {changes.map(change => (
              <label key={change.instance}>
                <input
                  type="checkbox"
                  checked={running.includes(change.instance)}
                  onChange={() => toggle(change.instance)}
                />{' '}
                {changeText(change)}
              </label>
            ))}
          </>
        )}
      </Loaded>
      <div class="row">
        <ActionButton act={() => call('workflow-assign', { ...input, running }).then(onDone)}>
          Assign {role}
        </ActionButton>
      </div>
    </div>
  )
}

export function InstanceRoles({ view }: { view: InstanceView }): VNode {
  const { instance, roles, standIns, mine, status } = view
  const members = useMemberNames()
  const [ticks, tick] = useTicks(roles)
  const assign = (holders: Holders): Promise<void> =>
    call('workflow-assign', { ...holders, instance }).then(() => tick(holders.role))
  return (
    <Card title="Roles">
      <Facts
        facts={Object.fromEntries(roles.map(it => [it.role, it.people.join(', ') || 'no one']))}
      />
      {standIns.map(it => (
        <p key={it.for} class="muted">
          {it.by} stands in for {it.for}.
        </p>
      ))}
      {mine && status === 'active' && (
        <details>
          <summary>Change them in this process alone</summary>
          {ticks.map((holders, at) => (
            <div key={holders.role}>
              <Ticks
                {...holders}
                members={members}
                onChange={people => tick(holders.role, people)}
              />
              {differ(holders.people, roles[at]?.people) && (
                <ActionButton act={() => assign(holders)}>Assign {holders.role}</ActionButton>
              )}
            </div>
          ))}
        </details>
      )}
    </Card>
  )
}
