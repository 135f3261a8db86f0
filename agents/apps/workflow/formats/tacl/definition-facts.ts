import type { ProcessDefinition, TaskDefinition } from './definition.ts'
import { type Entity, fact, type Statement, term, valueFact } from './entity.ts'
import { writeDue } from './task-values.ts'
import { writeEntity } from './writer.ts'

/** What a definition says, except who holds its roles, which changes as people come and go. */
export function definitionFacts(process: ProcessDefinition): Statement[] {
  const { name, purpose, inputs, tasks, roles, deliverables, applications } = process
  return [
    fact(name, 'be', 'process'),
    ...valuesOf(name, { purpose }),
    ...(inputs.length > 0 ? [fact(name, 'require', joined(inputs))] : []),
    ...tasks.map(task => fact(name, 'have', task.name)),
    ...tasks.flatMap(taskFacts),
    ...roles
      .filter(role => !tasks.some(task => task.name === role.name))
      .map(role => fact(role.name, 'be', 'role')),
    ...deliverables.flatMap(each => [
      fact(each.name, 'be', 'deliverable'),
      ...valuesOf(each.name, { purpose: each.purpose }),
    ]),
    ...applications.flatMap(each => [
      fact(each.name, 'be', 'application'),
      ...each.executables.map(executable => valueFact(each.name, 'executable', executable)),
    ]),
  ]
}

/** A text that compiles to the same process. */
export function writeDefinition(process: ProcessDefinition): string {
  const holdings = process.roles.flatMap(({ name, holders }) =>
    holders.map(holder =>
      process.tasks.some(task => task.name === name)
        ? valueFact(name, 'actor', holder)
        : fact(holder, 'be', name),
    ),
  )
  return [...definitionFacts(process), ...holdings].map(it => `${writeEntity(it)}.\n`).join('')
}

function taskFacts(task: TaskDefinition): Statement[] {
  const { name, approval, room, purpose } = task
  const role = task.role === name ? undefined : task.role
  const due = task.due && writeDue(task.due)
  return [
    fact(name, 'be', 'task'),
    ...valuesOf(name, { role, approval, priority: String(task.priority), due, room, purpose }),
    ...task.rework.map(earlier => valueFact(name, 'rework', earlier)),
    ...task.requires.map(join => fact(name, 'require', joined(join))),
    ...task.applications.map(application => fact(name, 'require', application)),
    ...task.provides.map(deliverable => fact(name, 'provide', deliverable)),
    ...task.after.map(earlier => fact(earlier, 'precede', name)),
  ]
}

function valuesOf(owner: string, values: Record<string, string | undefined>): Statement[] {
  return Object.entries(values).flatMap(([attribute, value]) =>
    value === undefined ? [] : [valueFact(owner, attribute, value)],
  )
}

function joined(names: string[]): Entity {
  const items = names.map(term)
  return items.length === 1 ? (items[0] as Entity) : { kind: 'context', items }
}
