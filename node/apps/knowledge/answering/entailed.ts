import type { End, Graph, Pair } from '../graph/graph.ts'
import {
  isIri,
  rdfType,
  subClassOf,
  subPropertyOf,
  type Term,
  type Triple,
} from '../graph/terms.ts'
import { type Hierarchy, Schema } from './schema.ts'
import { Stated } from './stated.ts'
import { Typing } from './typing.ts'
import type { Stream, Workspace } from './workspace.ts'

const derived = [rdfType, subClassOf, subPropertyOf]

/**
 * The triples that some graphs entail together, each once. They are worked out as they are asked
 * for, so a premise or another base can bring a schema to a million triples at no cost.
 */
export class Entailed {
  private readonly stated: Stated
  private readonly schema: Schema
  private readonly classes: Hierarchy
  private readonly typing: Typing
  /** The properties whose triples are also triples of this one. */
  private readonly sourcesOf: (property: Term) => Set<Term>

  constructor(
    graphs: Graph[],
    private readonly workspace: Workspace,
  ) {
    this.stated = new Stated(graphs)
    const schema = new Schema(this.stated, workspace)
    this.schema = schema
    this.classes = schema.hierarchy(subClassOf)
    this.typing = new Typing(this.stated, schema, this.classes, workspace)
    this.sourcesOf = workspace.memo(property => {
      if (derived.includes(property)) return new Set([property])
      const below = schema.properties.below(property)
      return new Set([...schema.kindsOf(property), ...derived.filter(each => below.has(each))])
    })
  }

  *triples(subject: End, predicate: End, object: End): Stream<Triple> {
    for (const property of predicate ? [predicate] : this.propertiesBetween(subject, object)) {
      if (!isIri(property)) continue
      for (const pair of this.pairs(subject, property, object))
        yield pair && [pair[0], property, pair[1]]
      if (!predicate) yield undefined
    }
  }

  /** About how many there are. It only decides the order of a join. */
  estimate(subject: End, predicate: End, object: End): number {
    let count = 0
    for (const property of predicate ? [predicate] : this.stated.predicates(subject, object)) {
      count +=
        predicate === rdfType
          ? this.typing.estimate(subject, object)
          : this.schema.linkCount(subject, property, object)
    }
    return count
  }

  private propertiesBetween(subject: End, object: End): Set<Term> {
    const used = [rdfType, ...this.stated.predicates(subject, object)]
    return this.schema.properties.upFrom(used)
  }

  private pairs(subject: End, property: Term, object: End): Stream<Pair> {
    const sources = this.sourcesOf(property)
    const [only] = sources
    if (only && sources.size === 1) return this.ownPairs(subject, only, object)
    return this.workspace.distinct(this.pairsOfEach(subject, sources, object), pair =>
      pair.join(' '),
    )
  }

  private *pairsOfEach(subject: End, properties: Set<Term>, object: End): Stream<Pair> {
    for (const property of properties) yield* this.ownPairs(subject, property, object)
  }

  private ownPairs(subject: End, property: Term, object: End): Stream<Pair> {
    if (property === rdfType) return this.typing.pairs(subject, object)
    if (property === subClassOf || property === subPropertyOf)
      return this.chains(subject, property, object)
    return this.stated.pairs(subject, property, object)
  }

  private *chains(lower: End, relation: Term, upper: End): Stream<Pair> {
    const { above, below } = relation === subClassOf ? this.classes : this.schema.properties
    if (lower && upper) {
      if (above(lower).has(upper)) yield [lower, upper]
    } else if (lower) {
      for (const term of above(lower)) yield [lower, term]
    } else if (upper) {
      for (const term of below(upper)) yield [term, upper]
    } else {
      const links = this.schema.links(undefined, relation, undefined)
      for (const link of this.workspace.distinct(links, pair => pair[0])) {
        if (link) yield* this.chains(link[0], relation, undefined)
        else yield undefined
      }
    }
  }
}
