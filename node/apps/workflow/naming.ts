// Finds what people mean by the names that they type.
import { nameKey } from '../../../agents/apps/workflow/formats/tacl/entity.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import type { Members } from '../../network/membership/members.ts'
import type { AppHost } from '../app-host.ts'
import type { Records } from './record/records.ts'
import type { Run, Task } from './record/run.ts'

export function spelled(given: string, names: Iterable<string>): string | undefined {
  return [...names].find(name => nameKey(name) === nameKey(given))
}

/** `what` is the kind of thing, as in "task of Review". */
export function oneOf(given: string, names: Iterable<string>, what: string): string {
  const all = [...names]
  const name = spelled(given, all)
  if (name !== undefined) return name
  const choice = all.length > 0 ? `Choose from: ${all.join(', ')}.` : 'There is none.'
  throw new AreError('not-found', `${JSON.stringify(given)} is no ${what}. ${choice}`)
}

export function personNamed(members: Members, given: string): PublicKey {
  const member = members.named(given.trim())
  if (member?.level === 'member') return member.key
  if (member) throw new AreError('forbidden', `${member.name} is a guest, and cannot take part.`)
  const message = `No member is named ${JSON.stringify(given)}. A person has their peer's name: see \`are workflow people\`.`
  throw new AreError('not-found', message)
}

export function instanceNamed(records: Records, given: string): Run {
  const key = nameKey(given)
  const all = records.list()
  const titled = all.filter(({ title }) => nameKey(title) === key)
  const candidates = [
    all.filter(({ instance }) => instance === key),
    titled.filter(({ isActive }) => isActive),
    titled,
    all.filter(({ instance }) => key.length > 1 && instance.startsWith(key)),
  ]
  const [found, ...others] = candidates.find(list => list.length > 0) ?? []
  if (!found) {
    const message = `No process ${JSON.stringify(given)} is known here. \`are workflow status\` lists them.`
    throw new AreError('not-found', message)
  }
  if (others.length === 0) return records.get(found.instance) as Run
  const ids = [found, ...others.slice(0, 9)].map(({ instance }) => instance).join(', ')
  throw new AreError(
    'invalid',
    `${JSON.stringify(given)} fits several processes. Name one: ${ids}.`,
  )
}

/** `deed` is what only its starter may do, as in "cancel it". */
export function ownInstanceNamed(
  { host, records }: { host: AppHost; records: Records },
  given: string,
  deed: string,
): Run {
  const run = instanceNamed(records, given)
  if (run.starter === host.members.self.key) return run
  const message = `Only ${host.nameOf(run.starter)}, who started ${run.start.title}, may ${deed}.`
  throw new AreError('forbidden', message)
}

export function taskNamed(run: Run, given: string): Task {
  return run.tasks.get(oneOf(given, run.tasks.keys(), `task of ${run.start.title}`)) as Task
}
