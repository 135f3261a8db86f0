import { z } from 'zod'
import type { RoleChange, RoleView } from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import type { Members } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import { oneOf, ownInstanceNamed, personNamed, spelled } from '../naming.ts'
import { holdersOf, type Run } from '../record/run.ts'
import type { Role } from '../repository.ts'
import { listed } from '../views/parts.ts'
import type { Workflow } from '../workflow.ts'
import { changing, enact, type Later, nameInput } from './call.ts'

export const holdersInput = z.object({
  role: nameInput,
  people: z.array(nameInput).max(limits.people),
})

export const assignRole = changing(
  holdersInput.extend({
    /** Needed only if several definitions have the role. */
    process: nameInput.optional(),
    /** Changes this running process alone, and not its definition. */
    instance: nameInput.optional(),
    /** The ids of the definition's running processes that follow. Without it, all do. */
    running: z.array(nameInput).optional(),
  }),
  (input, workflow, later): RoleView & { changes: RoleChange[] } => {
    const { host, repository } = workflow
    const alone =
      input.instance === undefined
        ? undefined
        : ownInstanceNamed(workflow, input.instance, 'change its roles')
    const { process, name } = alone ? roleIn(alone, input.role) : roleNamed(workflow, input)
    const role = { name, people: peopleNamed(host.members, input.people), unknown: [] }
    const defined = alone ? undefined : repository.definitions.get(process)
    if (defined) {
      const others = repository.rolesOf(defined).filter(it => !spelled(it.name, [name]))
      const roles = role.people.length > 0 ? [...others, role] : others
      later(repository.definitions.putting(process, { ...defined, roles }))
    }
    const runs = alone
      ? [alone]
      : runningOf(workflow, process).filter(run => input.running?.includes(run.instance) ?? true)
    return { ...roleView(host, process, role), changes: recast(workflow, runs, role, later) }
  },
)

export function peopleNamed(members: Members, names: string[]): PublicKey[] {
  return [...new Set(names.map(given => personNamed(members, given)))]
}

function roleIn(
  { start, definition, cast }: Run,
  given: string,
): { process: string; name: string } {
  return { process: definition.name, name: oneOf(given, cast.keys(), `role of ${start.title}`) }
}

/** Among the definitions here, and those that running processes have kept. */
function roleNamed(
  { repository, records }: Workflow,
  given: { role: string; process?: string },
): { process: string; name: string } {
  const all = [...repository.definitions.all(), ...records.startedHere()].map(it => it.definition)
  const names = new Set(all.map(it => it.name))
  const meant = given.process && oneOf(given.process, names, 'process that was defined here')
  const among = all.filter(it => !meant || spelled(meant, [it.name]))
  const roles = new Set(among.flatMap(it => it.roles.map(role => role.name)))
  const name = oneOf(given.role, roles, `role of ${meant ?? 'a process that was defined here'}`)
  const having = among.filter(it => it.roles.some(role => spelled(name, [role.name])))
  const [process = '', ...others] = new Set(having.map(it => spelled(it.name, names) as string))
  if (others.length === 0) return { process, name }
  const message = `${name} is a role of ${listed([process, ...others])}. Say which with --process.`
  throw new AreError('conflict', message)
}

export function runningOf({ records }: Workflow, process: string): Run[] {
  return records.startedHere().filter(run => spelled(process, [run.definition.name]))
}

/** Gives a role of running processes its holders. */
export function recast(
  workflow: Workflow,
  runs: Run[],
  { name, people }: Role,
  later: Later,
): RoleChange[] {
  const namesOf = (keys: PublicKey[]): string[] => keys.map(key => workflow.host.nameOf(key))
  return runs.flatMap(run => {
    const role = spelled(name, run.cast.keys())
    if (role === undefined) return []
    const before = holdersOf(run, role)
    if (before.toSorted().join() === people.toSorted().join()) return []
    enact(workflow, run, { kind: 'assign', role, people }, later)
    const { instance, start } = run
    return { instance, title: start.title, role, from: namesOf(before), to: namesOf(people) }
  })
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
  process: string,
  { name, people, unknown }: Role,
): RoleView {
  return { process, role: name, people: people.map(key => host.nameOf(key)), unknown }
}
