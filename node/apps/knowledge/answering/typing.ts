import type { End, Pair } from '../graph/graph.ts'
import { isLiteral, rdfsDomain, rdfsRange, rdfType, type Term } from '../graph/terms.ts'
import { inverseOf, isInverse, propertyOf, type Role } from './roles.ts'
import type { Schema } from './schema.ts'
import type { Statements } from './stated.ts'
import type { Stream, Workspace } from './workspace.ts'

/** The entailed `rdf:type` triples: by subclass, by domain and by range. */
export class Typing {
  /** The classes that a property gives its subjects, with all above them. */
  private readonly domainsOf: (property: Term) => Set<Term>
  private readonly rangesOf: (property: Term) => Set<Term>
  private readonly hasDomains: boolean
  private readonly hasRanges: boolean
  private readonly estimates = new Map<Term, number>()
  private isAnythingTyped: boolean | undefined

  constructor(
    private readonly stated: Statements,
    private readonly schema: Schema,
    private readonly workspace: Workspace,
  ) {
    this.domainsOf = workspace.memo(property => this.classesGivenBy(property))
    this.rangesOf = workspace.memo(property => this.classesGivenBy(inverseOf(property)))
    // With an inverse, the domain of one property is the range of another.
    const hasAny = (relation: Term): boolean => schema.kindsOf(relation).size > 0
    this.hasDomains = hasAny(rdfsDomain) || (schema.hasInverses && hasAny(rdfsRange))
    this.hasRanges = hasAny(rdfsRange) || (schema.hasInverses && hasAny(rdfsDomain))
  }

  *pairs(subject: End, type: End): Stream<Pair> {
    if (subject) {
      for (const each of this.typesOf(subject)) if (!type || each === type) yield [subject, each]
      return
    }
    const types = type ? [type] : this.workspace.distinct(this.possibleTypes(), each => each)
    for (const each of types) {
      if (each) for (const member of this.membersOf(each)) yield member ? [member, each] : undefined
      yield undefined
    }
  }

  estimate(subject: End, type: End): number {
    if (subject) return type ? 1 : 4
    if (!type || this.comesFromTyping(type)) return Number.MAX_SAFE_INTEGER
    let count = this.estimates.get(type)
    if (count === undefined) {
      count = 0
      for (const { property, object } of this.evidenceFor(type))
        count += this.schema.linkCount(undefined, property, object)
      this.estimates.set(type, count)
    }
    return count
  }

  private *possibleTypes(): Generator<Term> {
    for (const relation of [rdfType, rdfsDomain, rdfsRange]) {
      for (const [, type] of this.schema.links(undefined, relation, undefined)) {
        yield type
        yield* this.schema.classes.above(type)
      }
    }
  }

  private *membersOf(type: Term): Stream<Term> {
    if (!this.comesFromTyping(type)) {
      yield* this.workspace.distinct(this.plainMembersOf(type), member => member)
      return
    }
    for (const term of this.stated.terms()) yield this.typesOf(term).has(type) ? term : undefined
  }

  /** `rdf:type` may itself have a domain and a range, as in the RDF vocabulary's own file. */
  private typesOf(term: Term): Set<Term> {
    const types = this.plainTypesOf(term)
    const ofClasses = this.rangesOf(rdfType)
    if (ofClasses.size > 0 && !isLiteral(term) && this.hasMembers(term)) addAll(types, ofClasses)
    if (types.size > 0) addAll(types, this.domainsOf(rdfType))
    return types
  }

  private comesFromTyping(type: Term): boolean {
    return this.domainsOf(rdfType).has(type) || this.rangesOf(rdfType).has(type)
  }

  private hasMembers(type: Term): boolean {
    if (!this.comesFromTyping(type)) return some(this.plainMembersOf(type), Boolean)
    this.isAnythingTyped ??= some(this.stated.terms(), term => this.plainTypesOf(term).size > 0)
    return this.isAnythingTyped
  }

  private plainTypesOf(term: Term): Set<Term> {
    const types = new Set<Term>()
    if (isLiteral(term)) return types
    for (const [, type] of this.schema.links(term, rdfType, undefined))
      addAll(types.add(type), this.schema.classes.above(type))
    if (this.hasDomains)
      for (const property of this.stated.predicates(term, undefined))
        addAll(types, this.domainsOf(property))
    if (this.hasRanges)
      for (const property of this.stated.predicates(undefined, term))
        addAll(types, this.rangesOf(property))
    return types
  }

  private *plainMembersOf(type: Term): Stream<Term> {
    for (const { property, object, end } of this.evidenceFor(type)) {
      for (const pair of this.schema.links(undefined, property, object))
        yield isLiteral(pair[end]) ? undefined : pair[end]
      yield undefined
    }
  }

  /** The kinds of triple that make one of their ends a member of the class. */
  private *evidenceFor(type: Term): Generator<{ property: Term; object?: Term; end: 0 | 1 }> {
    for (const kind of [type, ...this.schema.classes.below(type)]) {
      yield { property: rdfType, object: kind, end: 0 }
      for (const [property] of this.schema.links(undefined, rdfsDomain, kind))
        yield { property, end: 0 }
      for (const [property] of this.schema.links(undefined, rdfsRange, kind))
        yield { property, end: 1 }
    }
  }

  /** To the role's subjects. */
  private classesGivenBy(role: Role): Set<Term> {
    const types: Term[] = []
    for (const each of this.schema.roles.upFrom([role])) {
      const relation = isInverse(each) ? rdfsRange : rdfsDomain
      for (const [, type] of this.schema.links(propertyOf(each), relation, undefined))
        types.push(type)
    }
    return this.schema.classes.upFrom(types)
  }
}

function addAll(set: Set<Term>, terms: Set<Term>): void {
  for (const term of terms) set.add(term)
}

function some<T>(items: Iterable<T>, holds: (item: T) => boolean): boolean {
  for (const item of items) if (holds(item)) return true
  return false
}
