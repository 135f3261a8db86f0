// The rules are those of OWL 2 RL named eq-sym, eq-trans, eq-rep-*, prp-dom, prp-rng, prp-symp,
// prp-trp, prp-spo1, prp-eqp*, prp-inv*, cax-sco, cax-eqc*, scm-sco, scm-spo, scm-eqc* and scm-eqp*.
import type { End, Layers, Pair } from '../graph/graph.ts'
import {
  isIri,
  isLiteral,
  rdfType,
  subClassOf,
  subPropertyOf,
  type Term,
  type Triple,
} from '../graph/terms.ts'
import type { Identities } from './identities.ts'
import { type Ontology, ontologyOf } from './ontology.ts'
import { inverseOf, isInverse, propertyOf, type Role, swapped } from './roles.ts'
import { inclusions } from './schema.ts'
import { Stated } from './stated.ts'
import { transitiveClosure } from './transitive.ts'
import type { Stream, Workspace } from './workspace.ts'

/** These have rules of their own, which take in the roles below them. */
const derived = new Set([rdfType, subClassOf, subPropertyOf, ...inclusions.keys()])
/** Those of them that may hold where no role below them is stated. */
const unstated = [rdfType, ...inclusions.keys()].flatMap(term => [term, inverseOf(term)])

const keyOf = (pair: Pair): string => pair.join(' ')

/**
 * The triples that some bases entail together, each once. They are worked out as they are asked
 * for, so a premise or another base can bring a schema to a million triples at no cost.
 */
export class Entailed {
  private readonly ontology: Ontology
  /** The roles whose own pairs are also pairs of this one. */
  private readonly sourcesOf: (role: Role) => Set<Role>
  /** The transitive roles whose chains are also pairs of this one. */
  private readonly chainedIn: (role: Role) => Set<Role>

  constructor(
    bases: Layers[],
    private readonly workspace: Workspace,
  ) {
    this.ontology = ontologyOf(new Stated(bases), workspace)
    const { schema, transitive } = this.ontology
    this.sourcesOf = workspace.memo(role => {
      if (derived.has(role)) return new Set([role])
      const below = [...schema.roles.below(role)].filter(each => derived.has(propertyOf(each)))
      return new Set([...schema.kindsOf(role), ...below])
    })
    this.chainedIn = workspace.memo(role => {
      if (derived.has(role)) return new Set()
      if (transitive.has(role)) return new Set([role])
      return new Set([...schema.roles.below(role)].filter(each => transitive.has(propertyOf(each))))
    })
  }

  triples(subject: End, predicate: End, object: End): Stream<Triple> {
    const { identities } = this.ontology
    if (identities) return this.underAllNames(identities, [subject, predicate, object])
    return this.ofRepresentatives(subject, predicate, object, isIri)
  }

  /** About how many there are. It only decides the order of a join. */
  estimate(subject: End, predicate: End, object: End): number {
    const { stated, schema, typing } = this.ontology
    let count = 0
    for (const property of predicate ? [predicate] : stated.predicates(subject, object)) {
      count +=
        predicate === rdfType
          ? typing.estimate(subject, object)
          : schema.linkCount(subject, property, object)
    }
    return count
  }

  private *underAllNames(identities: Identities, given: [End, End, End]): Stream<Triple> {
    const [subject, predicate, object] = given.map(end => end && identities.representativeOf(end))
    for (const triple of this.ofRepresentatives(subject, predicate, object, () => true)) {
      const namesAt = (place: 0 | 1 | 2): Term[] => {
        const end = given[place]
        return triple ? (end ? [end] : identities.namesOf(triple[place])) : []
      }
      for (const property of namesAt(1).filter(isIri))
        for (const from of namesAt(0)) for (const to of namesAt(2)) yield [from, property, to]
      yield undefined
    }
  }

  /** An inverse may make a literal a subject. The rules go on from that, but it is no triple. */
  private *ofRepresentatives(
    subject: End,
    predicate: End,
    object: End,
    isShown: (property: Term) => boolean,
  ): Stream<Triple> {
    for (const property of predicate ? [predicate] : this.propertiesBetween(subject, object)) {
      if (!isShown(property)) continue
      for (const pair of this.pairs(subject, property, object))
        yield pair && !isLiteral(pair[0]) ? [pair[0], property, pair[1]] : undefined
      if (!predicate) yield undefined
    }
  }

  private propertiesBetween(subject: End, object: End): Term[] {
    const { stated, schema } = this.ontology
    const backwards = stated.predicates(subject ? undefined : object, subject).map(inverseOf)
    const used = [...unstated, ...stated.predicates(subject, object), ...backwards]
    return [...schema.roles.upFrom(used)].filter(role => !isInverse(role))
  }

  private pairs(subject: End, property: Term, object: End): Stream<Pair> {
    const { workspace } = this
    const { identities, transitive } = this.ontology
    if (transitive.size > 0 && this.chainedIn(property).size > 0) {
      if (transitive.has(property)) return this.chainsOf(subject, property, object)
      return workspace.distinct(this.stepsAndChains(subject, property, object), keyOf)
    }
    const sources = this.sourcesOf(property)
    const [only] = sources
    if (!only || sources.size > 1)
      return workspace.distinct(this.steps(subject, property, object), keyOf)
    const pairs = this.ownPairs(subject, only, object)
    if (!identities) return pairs
    const hasAlias = (term: Term): boolean => identities.namesOf(term).length > 1
    const mayRepeat = (pair: Pair): boolean => hasAlias(propertyOf(only)) || pair.some(hasAlias)
    return workspace.distinct(pairs, keyOf, mayRepeat)
  }

  private *stepsAndChains(subject: End, property: Term, object: End): Stream<Pair> {
    yield* this.steps(subject, property, object)
    for (const role of this.chainedIn(property)) yield* this.chainsOf(subject, role, object)
  }

  private chainsOf(subject: End, role: Role, object: End): Stream<Pair> {
    if (isInverse(role)) return swapped(this.chainsOf(object, propertyOf(role), subject))
    return transitiveClosure((from, to) => this.steps(from, role, to), this.workspace)(
      subject,
      object,
    )
  }

  /** A pair may come more than once. */
  private *steps(subject: End, property: Term, object: End): Stream<Pair> {
    for (const role of this.sourcesOf(property)) yield* this.ownPairs(subject, role, object)
  }

  private ownPairs(subject: End, role: Role, object: End): Stream<Pair> {
    const { stated, typing } = this.ontology
    if (isInverse(role)) return swapped(this.ownPairs(object, propertyOf(role), subject))
    if (!derived.has(role)) return stated.pairs(subject, role, object)
    if (role === rdfType) return typing.pairs(subject, object)
    const inclusion = inclusions.get(role)
    return inclusion
      ? this.mutual(subject, inclusion, object)
      : this.included(subject, role, object)
  }

  private *mutual(one: End, inclusion: Term, other: End): Stream<Pair> {
    const { classes, properties } = this.ontology.schema
    const { above } = inclusion === subClassOf ? classes : properties
    // Only a term in a cycle has equivalents, which saves a walk from each term below it.
    if (other && !above(other).has(other)) return
    for (const pair of this.included(one, inclusion, other))
      yield pair && above(pair[1]).has(pair[0]) ? pair : undefined
  }

  private *included(lower: End, inclusion: Term, upper: End): Stream<Pair> {
    const { schema } = this.ontology
    const { above, below } = inclusion === subClassOf ? schema.classes : schema.properties
    if (lower && upper) {
      if (above(lower).has(upper)) yield [lower, upper]
    } else if (lower) {
      for (const term of above(lower)) yield [lower, term]
    } else if (upper) {
      for (const term of below(upper)) yield [term, upper]
    } else {
      const links = schema.links(undefined, inclusion, undefined)
      for (const link of this.workspace.distinct(links, pair => pair[0])) {
        if (link) yield* this.included(link[0], inclusion, undefined)
        else yield undefined
      }
    }
  }
}
