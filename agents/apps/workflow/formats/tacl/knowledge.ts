// A set of facts, and what follows from them by inheritance and transitivity.
import { Aliases } from './aliases.ts'
import { type Entity, entityKey, nameKey, type Statement } from './entity.ts'
import { TaclError } from './error.ts'
import { FactIndex, type Filed, pairKey, termsIn } from './fact-index.ts'
import { taclLimits } from './limits.ts'
import { guardOf, type LiveFacts, nothingLive, tellsStatus } from './live.ts'
import { singleFacts } from './utterance.ts'
import { asValue, singleAttributes } from './vocabulary.ts'

const inherited = ['have', 'require', 'provide']
const transitive = ['be', 'precede']

/** What a message changes, before that is stored. It has no alias. */
export interface Revision {
  gone: Entity[]
  come: Entity[]
}

interface LiveIndex {
  index: FactIndex
  facts: Set<Entity>
  records: Set<string>
  tracked: Set<string>
}

const liveIndexes = new WeakMap<LiveFacts, LiveIndex>()

function indexOf(live: LiveFacts): LiveIndex {
  const known = liveIndexes.get(live)
  if (known) return known
  const index = new FactIndex(live.facts.flatMap(singleFacts), new Aliases([]))
  const made = {
    index,
    facts: new Set([...index.bySource.values()].flat().map(({ fact }) => fact)),
    records: new Set(live.records.map(nameKey)),
    tracked: new Set(live.tracked?.map(nameKey)),
  }
  liveIndexes.set(live, made)
  return made
}

/**
 * A view for one message or file, whose work it counts. It reads the live facts, then the told
 * ones, then the message's own. Each has its own index, so a change of one leaves the others alone.
 */
export class Knowledge {
  readonly aliases: Aliases
  private readonly live: LiveIndex
  private readonly layers: { index: FactIndex; holds(filed: Filed): boolean }[]
  private allTerms: Entity[] | undefined
  private relations: Entity[] | undefined
  private steps = 0

  constructor(told: FactIndex, live = nothingLive, revision: Revision = { gone: [], come: [] }) {
    this.aliases = told.aliases
    this.live = indexOf(live)
    const forbidden = guardOf(live)
    const gone = new Set(revision.gone.map(entityKey))
    this.layers = [
      { index: this.live.index, holds: () => true },
      { index: told, holds: ({ fact, source }) => !gone.has(source) && !forbidden(fact) },
      { index: new FactIndex(revision.come, told.aliases), holds: ({ fact }) => !forbidden(fact) },
    ]
  }

  spend(steps = 1): void {
    this.steps += steps
    if (this.steps <= taclLimits.steps) return
    throw new TaclError(`This takes over ${taclLimits.steps} steps. Name more, or ask for less.`)
  }

  relationNames(): Entity[] {
    this.relations ??= distinct(
      this.layers.flatMap(({ index, holds }) =>
        [...index.byRelation.values()]
          .flatMap(all => firstOf(all, holds) ?? [])
          .sort((one, other) => one.order - other.order)
          .map(({ fact }) => fact.relation),
      ),
    )
    return this.relations
  }

  /** Every term that is told alone or is part of a fact. */
  terms(): Entity[] {
    this.allTerms ??= distinct(
      this.layers.flatMap(({ index, holds }) =>
        [...index.bySource.values()]
          .flat()
          .filter(holds)
          .flatMap(({ fact }) => termsIn(fact)),
      ),
    )
    return this.allTerms
  }

  /** As it was first spelt, if it is one of `terms`. */
  termLike(entity: Entity): Entity | undefined {
    const key = entityKey(entity)
    for (const { index, holds } of this.layers) {
      const first = firstOf(index.byTerm.get(key) ?? [], holds)
      if (first) return termsIn(first.fact).find(term => entityKey(term) === key)
    }
    return undefined
  }

  /** What was said of this very subject. */
  stated(subject: Entity, relation: string): Statement[] {
    return this.lookUp('bySubject', pairKey(relation, subject))
  }

  /** The facts that mention this in their object. */
  statedOf(relation: string, object: Entity): Statement[] {
    return this.lookUp('byObject', pairKey(relation, object))
  }

  /** The facts whose objects hold for the subject, the nearest first. */
  holding(subject: Entity, relation: string): Statement[] {
    // Or a tell about a kind of task would speak for every work item of that kind.
    const isRecord = this.live.records.has(entityKey(subject))
    const isTracked = this.live.tracked.has(entityKey(subject))
    const isBarred = (fact: Statement): boolean => isRecord || (isTracked && tellsStatus(fact))
    const stated = (from: Entity, by: string): Statement[] =>
      this.stated(from, by).filter(fact => !isBarred(fact) || this.live.facts.has(fact))
    const onward = (by: string): Statement[] => reach([subject], from => stated(from, by), 'object')
    if (transitive.includes(relation)) return onward(relation)
    if (!inherited.includes(relation)) return stated(subject, relation)
    const settled = new Set<string>()
    return [subject, ...onward('be').map(({ object }) => object)].flatMap(kind => {
      const facts = stated(kind, relation).filter(
        fact => !settled.has(singleAttributeOf(fact) ?? ''),
      )
      for (const attribute of facts.map(singleAttributeOf)) if (attribute) settled.add(attribute)
      return facts
    })
  }

  /** Those that reach the object by a transitive relation. */
  leadingTo(relation: string, object: Entity): Entity[] {
    const reaches = (subject: Entity): boolean =>
      this.holding(subject, relation).some(fact => entityKey(fact.object) === entityKey(object))
    const direct = (to: Entity): Statement[] =>
      this.statedOf(relation, to).filter(fact => entityKey(fact.object) === entityKey(to))
    const isGuarded = (key: string): boolean =>
      this.live.records.has(key) || this.live.tracked.has(key)
    return reach([object], direct, 'subject')
      .map(({ subject }) => subject)
      .filter(subject => !isGuarded(entityKey(subject)) || reaches(subject))
  }

  /** All for which the relation may hold, to this term or to anything. */
  candidates(relation: string, object?: Entity): Entity[] {
    const facts = object ? this.statedOf(relation, object) : this.lookUp('byRelation', relation)
    const subjects = facts.map(({ subject }) => subject)
    const heirs = inherited.includes(relation)
      ? reach(subjects, kind => this.statedOf('be', kind), 'subject').map(({ subject }) => subject)
      : []
    return distinct([...subjects, ...heirs])
  }

  private lookUp(shelf: 'byRelation' | 'bySubject' | 'byObject', key: string): Statement[] {
    const facts: Statement[] = []
    let seen = 0
    for (const { index, holds } of this.layers) {
      for (const filed of index[shelf].get(key) ?? []) {
        seen++
        if (holds(filed)) facts.push(filed.fact)
      }
    }
    this.spend(Math.max(1, seen))
    return distinct(facts)
  }
}

function firstOf<T>(items: Iterable<T>, fits: (item: T) => boolean): T | undefined {
  for (const item of items) if (fits(item)) return item
  return undefined
}

export function isTransitive(relation: string): boolean {
  return transitive.includes(relation)
}

/** The key of the attribute, if the fact gives the value of one that has a single value. */
export function singleAttributeOf({ relation, object }: Statement): string | undefined {
  const attribute = entityKey(relation) === 'have' && asValue(object)?.attribute
  return attribute && singleAttributes.has(entityKey(attribute)) ? entityKey(attribute) : undefined
}

/** The first spelling of each. */
export function distinct<T extends Entity>(entities: T[]): T[] {
  const seen = new Set<string>()
  return entities.filter(entity => !seen.has(entityKey(entity)) && seen.add(entityKey(entity)))
}

/** Breadth first, with one fact for each entity reached, so a cycle ends. */
function reach(
  starts: Entity[],
  next: (from: Entity) => Statement[],
  end: 'subject' | 'object',
): Statement[] {
  const found = new Map<string, Statement>()
  const queue = [...starts]
  for (const from of queue) {
    for (const fact of next(from)) {
      if (found.has(entityKey(fact[end]))) continue
      found.set(entityKey(fact[end]), fact)
      queue.push(fact[end])
    }
  }
  return [...found.values()]
}
