import type { Message } from '../../../../formats/message.ts'
import { filledIn, namedVariables, type Solution, tooManyAnswers } from './asking.ts'
import { type Entity, entityKey, fact, type Statement } from './entity.ts'
import { distinct } from './knowledge.ts'
import { taclLimits } from './limits.ts'
import { isRelation } from './vocabulary.ts'
import { writeEntity, writeStatements } from './writer.ts'

export interface TaclReply {
  reply: string
  /** One for each answer, by the variables' names without the underscore. */
  bindings: Record<string, string>[]
}

/** A message, as the agent that got it hands it to its peer. */
export interface TaclRequest
  extends Pick<Message, 'sender' | 'owner' | 'level' | 'loweredBy' | 'performative'> {
  text: string
}

export type TaclOutcome =
  | { performative: 'inform'; content: TaclReply }
  | { performative: 'not-understood' | 'refuse' | 'failure'; content: { reason: string } }

/** `time` is given if the message had a stamp. */
export function replyTo(asked: Entity[], solutions: Solution[], time?: string): TaclReply {
  if (solutions.length === 0) return refusal('unknown')
  const variables = distinct(namedVariables(asked))
  let chars = 0
  const instances = asked.flatMap(question => {
    const own = namedVariables([question]).length > 0 ? solutions : solutions.slice(0, 1)
    const filled = own.map(solution => {
      const instance = filledIn(question, solution)
      chars += entityKey(instance).length
      if (chars > 2 * taclLimits.answersChars) throw tooManyAnswers()
      return instance
    })
    return gathered(distinct(filled))
  })
  const stamp = time === undefined ? [] : [fact(time, 'be', 'time')]
  const said = [...stamp, ...distinct(instances)].map(entity => ({ ...entity, mark: undefined }))
  const text = writeStatements(said)
  const isLoneTerm = said.length === 1 && said[0]?.kind === 'term'
  const bindings = solutions.map(solution =>
    Object.fromEntries(variables.map(each => [each.name, textOf(filledIn(each, solution))])),
  )
  return {
    reply: `${`{yes. ${isLoneTerm ? text.slice(0, -1) : text}`.trimEnd()}}`,
    bindings: variables.length > 0 ? bindings : [],
  }
}

export function refusal(why: 'unknown' | 'outdated'): TaclReply {
  return { reply: `{no. ${why}.}`, bindings: [] }
}

function textOf(entity: Entity): string {
  return entity.kind === 'term' ? entity.text : writeEntity(entity)
}

/** `Tom be x. Jon be x.` becomes `{ Tom, Jon } be x.` */
function gathered(instances: Entity[]): Entity[] {
  const [first] = instances
  if (instances.length < 2 || first?.kind !== 'statement') return instances
  const isAlike = (other: Entity): other is Statement =>
    other.kind === 'statement' &&
    other.subject.kind === 'term' &&
    isRelation(other.relation, 'be') &&
    entityKey(other.object) === entityKey(first.object)
  if (!instances.every(isAlike)) return instances
  return [{ ...first, subject: { kind: 'context', items: instances.map(each => each.subject) } }]
}
