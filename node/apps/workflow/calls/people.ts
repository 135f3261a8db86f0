import { z } from 'zod'
import type { PersonView } from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { personNamed } from '../naming.ts'
import { holdsRole, type Run } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'
import { changing, enact, nameInput, reading } from './call.ts'
import { resolved } from './roles.ts'

/** Anyone may name their own stand-in. Another's holds only in the processes that one starts. */
export const assignStandIn = changing(
  z.object({ for: nameInput.optional(), by: nameInput.nullable() }),
  (input, workflow, later) => {
    const { host, standIns, records } = workflow
    const me = host.members.self.key
    const absent = input.for === undefined ? me : personNamed(host.members, input.for)
    const by = input.by === null ? undefined : personNamed(host.members, input.by)
    if (by === absent) throw new AreError('invalid', 'Nobody can be their own stand-in.')
    const notice = absent === me ? standIns.nextSerial() : undefined
    later(() => (notice ? standIns.declare(by, notice) : standIns.nameFor(absent, by)))
    for (const run of absent === me ? records.active() : records.startedHere())
      if (holdsRole(run, absent) && run.standIns.get(absent) !== by)
        enact(workflow, run, { kind: 'stand-in', for: absent, by, notice }, later)
    const where = absent === me ? 'everywhere' : 'here'
    return { for: host.nameOf(absent), by: by ? host.nameOf(by) : null, where }
  },
)

export const listParticipants = reading(z.object({}), (_, workflow): PersonView[] => {
  const { host, repository, records } = workflow
  const runs = records.active()
  const defined = repository.definitions
    .all()
    .flatMap(it =>
      repository
        .rolesOf(it)
        .map(role => ({ ...resolved(host.members, role), process: it.definition.name })),
    )
  const running = runs.flatMap(({ cast, definition }) =>
    [...cast].map(([name, people]) => ({ name, people, process: definition.name })),
  )
  const members = host.members.all().filter(({ level }) => level === 'member')
  return members.map(({ name, key }) => {
    const held = [...defined, ...running].filter(({ people }) => people.includes(key))
    const holds = new Map(
      held.map(it => [`${it.process}\n${it.name}`, { role: it.name, process: it.process }]),
    )
    const standIns = standInsOf(
      workflow,
      key,
      runs,
      defined.some(it => it.people.includes(key)),
    )
    return {
      ...{ person: name, key, present: host.calls.canReach(key) },
      ...{ roles: [...new Set(held.map(it => it.name))], holds: [...holds.values()] },
      ...{ standIn: standIns[0]?.by, standIns },
    }
  })
})

function standInsOf(
  { host, standIns }: Workflow,
  absent: PublicKey,
  runs: Run[],
  hasRoleHere: boolean,
): PersonView['standIns'] {
  // One that was named here does nothing for a person to whom no definition here gives a role.
  const { by: inNew } = hasRoleHere ? standIns.of(absent) : standIns.noticeOf(absent)
  const own = runs.filter(run => holdsRole(run, absent))
  const all = new Set([inNew, ...own.map(run => run.standIns.get(absent))])
  return [...all]
    .filter(by => by !== undefined)
    .map(by => ({
      by: host.nameOf(by),
      running: own.filter(run => run.standIns.get(absent) === by).map(run => run.start.title),
      inNew: by === inNew,
    }))
}
