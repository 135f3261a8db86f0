// Facts, filed by what a question may know of them. One can be taken out as cheaply as it was put in.
import { Aliases } from './aliases.ts'
import { type Entity, entityKey, membersOf, partsOf, type Statement } from './entity.ts'
import { singleFacts } from './utterance.ts'
import { asValue } from './vocabulary.ts'

export interface Filed<Fact extends Entity = Entity> {
  /** In main spellings. */
  fact: Fact
  /** The key of what was said. Through an alias, two sayings may come to one fact. */
  source: string
  order: number
}

/** Each set is in the order of telling, and none is empty. */
type Shelf<Fact extends Entity> = Map<string, Set<Filed<Fact>>>

export class FactIndex {
  readonly bySource = new Map<string, Filed[]>()
  readonly byTerm: Shelf<Entity> = new Map()
  readonly byRelation: Shelf<Statement> = new Map()
  /** This and the next are keyed by `pairKey`. */
  readonly bySubject: Shelf<Statement> = new Map()
  /** Also by what an object holds: a context's items, and the two sides of a value. */
  readonly byObject: Shelf<Statement> = new Map()
  private count = 0

  constructor(
    told: Entity[],
    readonly aliases = new Aliases(told),
  ) {
    for (const said of told) this.learn(said)
  }

  /** Neither this nor `unlearn` is for an alias, which changes the meaning of other facts. */
  learn(said: Entity): void {
    const source = entityKey(said)
    if (this.bySource.has(source)) return
    const normal = this.aliases.normal(said)
    const facts = normal === said ? [said] : singleFacts(normal)
    const all = facts.map(fact => ({ fact, source, order: this.count++ }))
    this.bySource.set(source, all)
    for (const filed of all) {
      for (const [shelf, key] of this.placesOf(filed.fact))
        shelf.set(key, (shelf.get(key) ?? new Set()).add(filed))
    }
  }

  unlearn(said: Entity): void {
    for (const filed of this.bySource.get(entityKey(said)) ?? []) {
      for (const [shelf, key] of this.placesOf(filed.fact)) {
        shelf.get(key)?.delete(filed)
        if (shelf.get(key)?.size === 0) shelf.delete(key)
      }
    }
    this.bySource.delete(entityKey(said))
  }

  private placesOf(fact: Entity): [Shelf<Entity>, string][] {
    const places = termsIn(fact).map((it): [Shelf<Entity>, string] => [this.byTerm, entityKey(it)])
    if (fact.kind !== 'statement') return places
    const relation = entityKey(fact.relation)
    places.push([this.byRelation, relation], [this.bySubject, pairKey(relation, fact.subject)])
    const value = relation === 'have' ? asValue(fact.object) : undefined
    const held = value ? [value.attribute, value.value] : membersOf(fact.object)
    for (const by of [fact.object, ...held]) places.push([this.byObject, pairKey(relation, by)])
    return places
  }
}

/** No key has a carriage return. */
export function pairKey(relation: string, entity: Entity): string {
  return `${relation}\r${entityKey(entity)}`
}

/** Relations are left out. */
export function termsIn(entity: Entity): Entity[] {
  if (entity.kind === 'term') return [entity]
  const parts = entity.kind === 'statement' ? [entity.subject, entity.object] : partsOf(entity)
  return parts.flatMap(termsIn)
}
