import { type Entity, entityKey, leavesOf, nameKey, type Statement } from './entity.ts'
import { isRelation } from './vocabulary.ts'

/** What running workflows make true. Nothing that is told can change it or add to it. */
export interface LiveFacts {
  facts: Statement[]
  /** Nobody can be told to be one of these, or to be one of their holders. */
  roles: string[]
  /** Instances and work items. Nothing can be told about them. */
  records: string[]
}

export const nothingLive: LiveFacts = { facts: [], roles: [], records: [] }

/** Returns a test of a fact in main spellings, which gives the name that it may not speak for. */
export function guardOf(live: LiveFacts): (fact: Entity) => Entity | undefined {
  const records = new Set(live.records.map(nameKey))
  const roles = new Set(live.roles.map(nameKey))
  const holdings = live.facts.filter(
    ({ relation, object }) => isRelation(relation, 'be') && roles.has(entityKey(object)),
  )
  const closed = new Set([...roles, ...holdings.map(({ subject }) => entityKey(subject))])
  const trueAnyway = new Set(live.facts.map(entityKey))
  return fact => {
    if (fact.kind !== 'statement' || closed.size + records.size === 0) return undefined
    if (trueAnyway.has(entityKey(fact))) return undefined
    if (isRelation(fact.relation, 'be') && closed.has(entityKey(fact.object))) return fact.object
    return [fact.subject, fact.object].flatMap(leavesOf).find(leaf => records.has(entityKey(leaf)))
  }
}
