// Sentences that are good TACL but would do nothing in a process, as a mistyped word makes them.
import type { Description } from './description.ts'
import { type Entity, entityKey, type Statement, type Term } from './entity.ts'
import { TaclError } from './error.ts'
import { asValue, attributes, builtInRelations } from './vocabulary.ts'
import { writeEntity } from './writer.ts'

const ordering = ['require', 'provide', 'precede']

/** `steps` are the processes and their tasks. */
export function refuseSlips(file: Description, steps: Term[]): void {
  const running = new Set(steps.map(entityKey))
  const kinds = new Set(steps.flatMap(step => file.objects(step, 'be')).map(entityKey))
  const counts = (entity: Entity): boolean =>
    running.has(entityKey(entity)) || kinds.has(entityKey(entity))
  // Such as "write test scenario", which is a "write scenario".
  const isExample = (entity: Entity): boolean =>
    file.objects(entity, 'be').some(kind => running.has(entityKey(kind)))

  function check(fact: Statement): void {
    const { subject, relation, object } = fact
    const key = entityKey(relation)
    const attribute = key === 'have' ? asValue(object)?.attribute : undefined
    if (key === 'be' && entityKey(subject) === entityKey(object)) {
      throw slip(subject, 'is said to be itself, which is a cycle. Remove that')
    }
    if (key === 'be' && includesKind(file, object, subject) && counts(subject)) {
      throw slip(subject, `and ${writeEntity(object)} are each a kind of the other, in a cycle`)
    }
    if (!builtInRelations.has(key) && !file.is(relation, 'relation')) {
      if (!counts(subject) && !counts(object)) return
      const advice = `If it is one of your own, add \`${writeEntity(relation)} be relation.\``
      throw slip(relation, `is not be, have, require, provide, precede or follow. ${advice}`, '')
    }
    if (attribute && !attributes.has(entityKey(attribute)) && counts(subject)) {
      if (file.is(attribute, 'attribute')) return
      const advice = `If it is one of your own, add \`${writeEntity(attribute)} be attribute.\``
      throw slip(attribute, `is none of ${[...attributes].join(', ')}. ${advice}`, '')
    }
    const isAboutTask =
      ordering.includes(key) ||
      (key === 'be' && entityKey(object) === 'task') ||
      (attribute &&
        ['role', 'due', 'priority', 'approval', 'rework', 'room'].includes(entityKey(attribute)))
    for (const named of key === 'precede' ? [subject, object] : [subject]) {
      if (isAboutTask && !counts(named) && !isExample(named))
        throw slip(
          named,
          'is not a task of any process. Check its spelling, or let a process have it',
        )
    }
  }

  for (const fact of file.facts) check(fact)
}

function includesKind(file: Description, entity: Entity, kind: Entity): boolean {
  return file.objects(entity, 'be').some(other => entityKey(other) === entityKey(kind))
}

function slip(entity: Entity, fault: string, end = '.'): TaclError {
  return new TaclError(`${writeEntity(entity)} ${fault}${end}`, entity.at)
}
