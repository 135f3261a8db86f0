// What a file of definitions says about each of its names.

import { type Entity, entityKey, type Statement, type Term, term } from './entity.ts'
import { TaclError } from './error.ts'
import { FactIndex } from './fact-index.ts'
import { distinct, Knowledge } from './knowledge.ts'
import { readTacl } from './reader.ts'
import { utteranceOf } from './utterance.ts'
import { asValue } from './vocabulary.ts'
import { writeEntity } from './writer.ts'

export class Description {
  readonly facts: Statement[]
  readonly knowledge: Knowledge
  private readonly kinds = new Map<string, Map<string, Term>>()

  constructor(text: string) {
    const { told, asked } = utteranceOf(readTacl(text.normalize()))
    if (asked[0]) throw new TaclError('A definition has no questions or variables.', asked[0].at)
    const entities = told.map(({ fact }) => fact)
    this.facts = entities.filter(entity => entity.kind === 'statement')
    this.knowledge = new Knowledge(new FactIndex(entities))
  }

  /** As the file first spells it. */
  nameOf(entity: Entity): string {
    return asName(this.knowledge.termLike(entity) ?? entity).text
  }

  /** All that are of this kind, directly or not, in the order of the file. */
  all(kind: string): Term[] {
    return [...this.ofKind(kind).values()]
  }

  is(entity: Entity, kind: string): boolean {
    return this.ofKind(kind).has(entityKey(entity))
  }

  /** Where the file says what it is. */
  declared(entity: Entity): Entity {
    return this.knowledge.stated(entity, 'be')[0] ?? entity
  }

  objects(subject: Entity, relation: string): Entity[] {
    return distinct(this.knowledge.holding(subject, relation).map(({ object }) => object))
  }

  values(owner: Entity, attribute: string): Term[] {
    return this.objects(owner, 'have').flatMap(object => {
      const said = asValue(object)
      return said && entityKey(said.attribute) === attribute ? [asName(said.value)] : []
    })
  }

  value(owner: Entity, attribute: string): Term | undefined {
    return theOnly(this.values(owner, attribute), owner, attribute)
  }

  private ofKind(kind: string): Map<string, Term> {
    let found = this.kinds.get(kind)
    if (!found) {
      const terms = this.knowledge.leadingTo('be', term(kind)).filter(each => each.kind === 'term')
      found = new Map(terms.map(each => [entityKey(each), each]))
      this.kinds.set(kind, found)
    }
    return found
  }
}

export function asName(entity: Entity): Term {
  if (entity.kind === 'term') return entity
  throw new TaclError(`A name must stand here, not: ${writeEntity(entity).slice(0, 80)}`, entity.at)
}

export function theOnly(values: Term[], owner: Entity, attribute: string): Term | undefined {
  const [first, second] = distinct(values)
  if (!first || !second) return first
  const reason = `${writeEntity(owner)} already has the ${attribute} ${writeEntity(first)}, from line ${first.at?.line}. Keep one.`
  throw new TaclError(reason, second.at)
}
