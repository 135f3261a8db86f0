import { z } from 'zod'
import type { PersonView } from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import type { Members } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import { oneOf, personNamed, spelled } from '../naming.ts'
import { holdersOf, holdsRole } from '../record/run.ts'
import type { Role } from '../repository.ts'
import type { Workflow } from '../workflow.ts'
import { changing, enact, type Later, nameInput, reading } from './call.ts'

export const assignRole = changing(
  z.object({ role: nameInput, people: z.array(nameInput).max(limits.people) }),
  (input, workflow, later) => {
    const { host, repository, records } = workflow
    const known = new Set([
      ...[...repository.definitions.all(), ...records.startedHere()].flatMap(({ definition }) =>
        definition.roles.map(role => role.name),
      ),
      ...repository.roles.all().map(role => role.name),
    ])
    const name = oneOf(input.role, known, 'role of a process that was defined here')
    const people = [...new Set(input.people.map(given => personNamed(host.members, given)))]
    const role = { name, people, unknown: [] }
    setRole(workflow, role, later)
    return roleView(host, role)
  },
)

/** Anyone may name their own stand-in. Another's holds only in the processes that one starts. */
export const assignStandIn = changing(
  z.object({ for: nameInput.optional(), by: nameInput.nullable() }),
  (input, workflow, later) => {
    const { host, repository, records } = workflow
    const me = host.members.self.key
    const absent = input.for === undefined ? me : personNamed(host.members, input.for)
    const by = input.by === null ? undefined : personNamed(host.members, input.by)
    if (by === absent) throw new AreError('invalid', 'Nobody can be their own stand-in.')
    const { standIns } = repository
    later(() => (by ? standIns.put('', absent, by) : standIns.delete('', absent)))
    for (const run of absent === me ? records.active() : records.startedHere())
      if (holdsRole(run, absent) && run.standIns.get(absent) !== by)
        enact(workflow, run, { kind: 'stand-in', for: absent, by }, later)
    return { for: host.nameOf(absent), by: by ? host.nameOf(by) : null }
  },
)

export const listParticipants = reading(z.object({}), (_, { host, repository }): PersonView[] => {
  const roles = repository.roles.all()
  const people = host.members.all().filter(({ level }) => level === 'member')
  return people.map(({ name, key }) => {
    const standIn = repository.standIns.get('', key)
    return {
      person: name,
      key,
      present: host.calls.canReach(key),
      roles: roles.filter(role => role.people.includes(key)).map(role => role.name),
      standIn: standIn && host.nameOf(standIn),
    }
  })
})

/** Running processes follow, unless the list is not whole yet. */
export function setRole(workflow: Workflow, role: Role, later: Later): void {
  const { name, people, unknown } = role
  const { roles } = workflow.repository
  later(people.length + unknown.length > 0 ? roles.putting(name, role) : () => roles.delete(name))
  for (const run of unknown.length > 0 ? [] : workflow.records.startedHere()) {
    const own = spelled(name, run.cast.keys())
    if (own !== undefined && holdersOf(run, own).join() !== people.join())
      enact(workflow, run, { kind: 'assign', role: own, people }, later)
  }
}

/** With the keys of those who have joined since a file named them. */
export function resolved(members: Members, { name, people, unknown }: Role): Role {
  const keyOf = (given: string): PublicKey | undefined => {
    const member = members.named(given)
    return member?.level === 'member' ? member.key : undefined
  }
  const all = new Set([...people, ...unknown.flatMap(given => keyOf(given) ?? [])])
  if (all.size > limits.people)
    throw new AreError('invalid', `A role can have ${limits.people} holders, and ${name} has more.`)
  return { name, people: [...all], unknown: unknown.filter(given => !keyOf(given)) }
}

export function roleView(
  host: AppHost,
  { name, people, unknown }: Role,
): { role: string; people: string[]; unknown: string[] } {
  return { role: name, people: people.map(key => host.nameOf(key)), unknown }
}
