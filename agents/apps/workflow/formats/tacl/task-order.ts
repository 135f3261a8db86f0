// The order of a process's tasks, and the faults that would leave one waiting for ever.
import { entityKey, type Term } from './entity.ts'
import { TaclError } from './error.ts'
import { distinct } from './knowledge.ts'
import { writeEntity } from './writer.ts'

/** A task's links, as the terms in the file that make them. */
export interface Links {
  task: Term
  requires: Term[][]
  provides: Term[]
  after: Term[]
}

export interface Ordered extends Links {
  /** The tasks that provide what it requires. */
  providers: Term[]
  /** The keys of all tasks that it can wait for, directly or not. */
  earlier: Set<string>
}

interface Wait {
  task: Links
  /** The name in the file that makes it wait. */
  cause: Term
}

export function inOrder(tasks: Links[], inputs: Term[], process: Term): Ordered[] {
  const byKey = new Map(tasks.map(links => [entityKey(links.task), links]))
  const given = new Set(inputs.map(entityKey))
  const needs = new Map(tasks.map(links => [links, new Set(links.requires.flat().map(entityKey))]))
  const providing = new Map<string, Links[]>()
  for (const links of tasks)
    for (const key of links.provides.map(entityKey))
      providing.set(key, [...(providing.get(key) ?? []), links])
  const ordered = new Map<Links, Ordered>()
  const path: Wait[] = []

  function providersFor(links: Links, cause: Term): Wait[] {
    const key = entityKey(cause)
    const all = providing.get(key) ?? []
    if (all.length === 0 && !given.has(key)) throw unprovided(links.task, cause, process)
    // One that revises a deliverable waits for whoever makes its first version.
    const makers = all.filter(other => !needs.get(other)?.has(key))
    const revises = all.includes(links) && (makers.length > 0 || given.has(key))
    return (revises ? makers : all).map(task => ({ task, cause }))
  }

  function visit(links: Links): Ordered {
    const done = ordered.get(links)
    if (done) return done
    const supplies = distinct(links.requires.flat()).flatMap(cause => providersFor(links, cause))
    const orders = links.after.map(cause => ({ task: byKey.get(entityKey(cause)) as Links, cause }))
    const earlier = new Set<string>()
    for (const { task, cause } of [...supplies, ...orders]) {
      if (earlier.has(entityKey(task.task))) continue
      path.push({ task: links, cause })
      const start = path.findIndex(step => step.task === task)
      if (start >= 0) throw cycle(path.slice(start))
      for (const key of visit(task).earlier) earlier.add(key)
      earlier.add(entityKey(task.task))
      path.pop()
    }
    const providers = [...new Set(supplies.map(({ task }) => task.task))]
    const result = { ...links, providers, earlier }
    ordered.set(links, result)
    return result
  }

  for (const links of tasks) visit(links)
  return [...ordered.values()]
}

function unprovided(task: Term, deliverable: Term, process: Term): TaclError {
  const [who, what, whole] = [task, deliverable, process].map(writeEntity)
  const reason = `${who} requires ${what}, and no task of ${whole} provides it. Let one provide it, or add \`${whole} require ${what}.\` if it is given at the start, or \`${what} be application.\` if it is a tool.`
  return new TaclError(reason, deliverable.at)
}

/** Points at the link that the file makes last, which is the one that closes the cycle. */
function cycle(steps: Wait[]): TaclError {
  const links = steps.map(({ task, cause }, index) => {
    const awaited = (steps[(index + 1) % steps.length] as Wait).task.task
    return `${writeEntity(task.task)} waits for ${writeEntity(awaited)} (line ${cause.at?.line})`
  })
  const [last] = steps
    .flatMap(({ cause }) => cause.at ?? [])
    .sort((a, b) => b.line - a.line || b.column - a.column)
  const reason = `This closes a cycle: ${links.join(', ')}. Remove one link. A rejection sends work back without one.`
  return new TaclError(reason, last)
}
