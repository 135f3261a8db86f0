// Sentences that are good TACL but would do nothing in a process, as a mistyped word makes them.
import type { Description } from './description.ts'
import { type Entity, entityKey, type Statement, type Term } from './entity.ts'
import { TaclError } from './error.ts'
import { asValue, attributes, builtInRelations } from './vocabulary.ts'
import { writeEntity } from './writer.ts'

const ordering = ['require', 'provide', 'precede']
const taskAttributes = ['role', 'due', 'priority', 'approval', 'rework', 'room']

/** `steps` are the processes and their tasks. */
export function refuseSlips(file: Description, steps: Term[]): void {
  const running = new Set(steps.map(entityKey))
  const kinds = new Set(steps.flatMap(step => file.objects(step, 'be')).map(entityKey))
  const counts = (entity: Entity): boolean =>
    running.has(entityKey(entity)) || kinds.has(entityKey(entity))
  // Such as "write test scenario", which is a "write scenario".
  const isExample = (entity: Entity): boolean =>
    file.objects(entity, 'be').some(kind => running.has(entityKey(kind)))

  function checkTask(named: Entity): void {
    if (counts(named) || isExample(named)) return
    throw slip(named, 'is not a task of any process. Check its spelling, or let a process have it.')
  }

  function checkKind({ subject, object }: Statement): void {
    const [name, kind] = [subject, object].map(entityKey) as [string, string]
    if (counts(subject) && file.objects(object, 'be').some(other => entityKey(other) === name))
      throw slip(subject, `is a kind of itself through ${writeEntity(object)}, which is a cycle.`)
    if (kind === 'task') checkTask(subject)
    else if (taskAttributes.includes(name) && kind !== 'attribute') {
      const said = `${writeEntity(subject)} be ${writeEntity(object)}`
      throw slip(subject, `belongs to no task here. Write \`TASK have (${said}).\``)
    }
  }

  function checkValue(subject: Entity, attribute: Entity): void {
    if (taskAttributes.includes(entityKey(attribute))) checkTask(subject)
    if (attributes.has(entityKey(attribute)) || !counts(subject)) return
    checkDeclared(attribute, 'attribute', [...attributes])
  }

  function checkDeclared(word: Entity, kind: string, known: string[]): void {
    if (file.is(word, kind)) return
    const advice = `If it is one of your own, add \`${writeEntity(word)} be ${kind}.\``
    throw slip(word, `is none of ${known.join(', ')}. ${advice}`)
  }

  for (const fact of file.facts) {
    const { subject, relation, object } = fact
    const key = entityKey(relation)
    const value = key === 'have' ? asValue(object) : undefined
    if (key === 'be') checkKind(fact)
    if (value) checkValue(subject, value.attribute)
    if (ordering.includes(key)) checkTask(subject)
    if (key === 'precede') checkTask(object)
    if (!builtInRelations.has(key) && (counts(subject) || counts(object)))
      checkDeclared(relation, 'relation', ['be', 'have', ...ordering, 'follow'])
  }
}

function slip(entity: Entity, fault: string): TaclError {
  return new TaclError(`${writeEntity(entity)} ${fault}`, entity.at)
}
