// A set of facts, and what follows from them by inheritance and transitivity.
import { Aliases } from './aliases.ts'
import { type Entity, entityKey, membersOf, nameKey, partsOf, type Statement } from './entity.ts'
import { TaclError } from './error.ts'
import { taclLimits } from './limits.ts'
import { guardOf, type LiveFacts, nothingLive, tellsStatus } from './live.ts'
import { singleFacts } from './utterance.ts'
import { asValue, singleAttributes } from './vocabulary.ts'

const inherited = ['have', 'require', 'provide']
const transitive = ['be', 'precede']

type Index = Map<string, Statement[]>

interface Relation {
  name: Entity
  bySubject: Index
  /** Also by what an object holds: a context's items, and the two sides of a value. */
  byObject: Index
}

/** It counts the work of one message or file at a time. */
export class Knowledge {
  readonly aliases: Aliases
  /** Every term that is told alone or is part of a fact. */
  readonly terms = new Map<string, Entity>()
  private readonly relations = new Map<string, Relation>()
  private readonly facts = new Set<string>()
  private readonly liveFacts = new Set<Statement>()
  private readonly records: Set<string>
  private readonly tracked: Set<string>
  private steps = 0

  constructor(
    told: Entity[],
    readonly live: LiveFacts = nothingLive,
  ) {
    this.aliases = new Aliases(told)
    this.records = new Set(live.records.map(nameKey))
    this.tracked = new Set(live.tracked?.map(nameKey))
    for (const fact of live.facts.flatMap(singleFacts)) {
      this.add(fact)
      this.liveFacts.add(fact as Statement)
    }
    for (const said of told) this.learn(said)
  }

  /** Not for an alias, which changes the meaning of the facts before it. */
  learn(said: Entity): void {
    const forbidden = guardOf(this.live)
    const normal = this.aliases.normal(said)
    for (const fact of normal === said ? [said] : singleFacts(normal))
      if (!forbidden(fact)) this.add(fact)
  }

  beginMessage(): void {
    this.steps = 0
  }

  spend(steps = 1): void {
    this.steps += steps
    if (this.steps <= taclLimits.steps) return
    throw new TaclError(`This takes over ${taclLimits.steps} steps. Name more, or ask for less.`)
  }

  relationNames(): Entity[] {
    return [...this.relations.values()].map(({ name }) => name)
  }

  /** What was said of this very subject. */
  stated(subject: Entity, relation: string): Statement[] {
    return this.lookUp(relation, 'bySubject', subject)
  }

  /** The facts that mention this in their object. */
  statedOf(relation: string, object: Entity): Statement[] {
    return this.lookUp(relation, 'byObject', object)
  }

  /** The facts whose objects hold for the subject, the nearest first. */
  holding(subject: Entity, relation: string): Statement[] {
    // Or a tell about a kind of task would speak for every work item of that kind.
    const isRecord = this.records.has(entityKey(subject))
    const isTracked = this.tracked.has(entityKey(subject))
    const isBarred = (fact: Statement): boolean => isRecord || (isTracked && tellsStatus(fact))
    const stated = (from: Entity, by: string): Statement[] =>
      this.stated(from, by).filter(fact => !isBarred(fact) || this.liveFacts.has(fact))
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
    const isGuarded = (key: string): boolean => this.records.has(key) || this.tracked.has(key)
    return reach([object], direct, 'subject')
      .map(({ subject }) => subject)
      .filter(subject => !isGuarded(entityKey(subject)) || reaches(subject))
  }

  /** All for which the relation may hold, to this term or to anything. */
  candidates(relation: string, object?: Entity): Entity[] {
    const facts = object
      ? this.statedOf(relation, object)
      : [...(this.relations.get(relation)?.bySubject.values() ?? [])].flat()
    this.spend(facts.length)
    const subjects = facts.map(({ subject }) => subject)
    const heirs = inherited.includes(relation)
      ? reach(subjects, kind => this.statedOf('be', kind), 'subject').map(({ subject }) => subject)
      : []
    return distinct([...subjects, ...heirs])
  }

  private lookUp(relation: string, index: 'bySubject' | 'byObject', by: Entity): Statement[] {
    const facts = this.relations.get(relation)?.[index].get(entityKey(by)) ?? []
    this.spend(Math.max(1, facts.length))
    return facts
  }

  private add(fact: Entity): void {
    if (this.facts.has(entityKey(fact))) return
    this.facts.add(entityKey(fact))
    this.noteTerms(fact)
    if (fact.kind !== 'statement') return
    const key = entityKey(fact.relation)
    const relation = this.relations.get(key) ?? {
      name: fact.relation,
      bySubject: new Map(),
      byObject: new Map(),
    }
    this.relations.set(key, relation)
    file(relation.bySubject, entityKey(fact.subject), fact)
    const value = key === 'have' ? asValue(fact.object) : undefined
    const held = value ? [value.attribute, value.value] : membersOf(fact.object)
    for (const by of new Set([fact.object, ...held].map(entityKey)))
      file(relation.byObject, by, fact)
  }

  private noteTerms(entity: Entity): void {
    if (entity.kind === 'term' && !this.terms.has(entityKey(entity)))
      this.terms.set(entityKey(entity), entity)
    const parts = entity.kind === 'statement' ? [entity.subject, entity.object] : partsOf(entity)
    for (const part of parts) this.noteTerms(part)
  }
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

function file(index: Index, key: string, fact: Statement): void {
  const facts = index.get(key)
  if (facts) facts.push(fact)
  else index.set(key, [fact])
}
