import { type Entity, entityKey, leavesOf, nameKey, type Statement } from './entity.ts'
import { asValue, isRelation } from './vocabulary.ts'

/** What running workflows make true. Nothing that is told can change it or add to it. */
export interface LiveFacts {
  facts: Statement[]
  /** Nobody can be told to be one of these, or to be one of their holders. */
  roles: string[]
  /** Instances and work items. Nothing can be told about them. */
  records: string[]
  /** Processes, their titles and their tasks. Nothing can be told of their status. */
  tracked?: string[]
}

export const nothingLive: LiveFacts = { facts: [], roles: [], records: [] }

const statusWords = new Set([
  ...['status', 'final', 'active', 'complete', 'cancelled', 'rejected', 'wait', 'ready', 'skipped'],
])

/** Whether a fact in main spellings says how far its subject has come. */
export function tellsStatus({ relation, object }: Statement): boolean {
  if (!isRelation(relation, 'be') && !isRelation(relation, 'have')) return false
  return statusWords.has(entityKey(asValue(object)?.attribute ?? object))
}

/** A test of a fact in main spellings, which gives the name that it may not speak for. */
export type Guard = (fact: Entity) => Entity | undefined

const guards = new WeakMap<LiveFacts, Guard>()

export function guardOf(live: LiveFacts): Guard {
  const guard = guards.get(live) ?? newGuard(live)
  guards.set(live, guard)
  return guard
}

function newGuard(live: LiveFacts): Guard {
  const tracked = new Set(live.tracked?.map(nameKey))
  const records = new Set(live.records.map(nameKey))
  const roles = new Set(live.roles.map(nameKey))
  const holdings = live.facts.filter(
    ({ relation, object }) => isRelation(relation, 'be') && roles.has(entityKey(object)),
  )
  const closed = new Set([...roles, ...holdings.map(({ subject }) => entityKey(subject))])
  const trueAnyway = new Set(live.facts.map(entityKey))
  return fact => {
    if (fact.kind !== 'statement' || closed.size + records.size + tracked.size === 0)
      return undefined
    if (trueAnyway.has(entityKey(fact))) return undefined
    if (tracked.has(entityKey(fact.subject)) && tellsStatus(fact)) return fact.subject
    if (isRelation(fact.relation, 'be') && closed.has(entityKey(fact.object))) return fact.object
    return [fact.subject, fact.object].flatMap(leavesOf).find(leaf => records.has(entityKey(leaf)))
  }
}
