import type { End, Graph, Layers, Pair } from '../graph/graph.ts'
import type { Term } from '../graph/terms.ts'

/** Triples, with no reasoning about their properties or classes. */
export type Statements = Pick<Graph, 'count' | 'predicates'> & {
  pairs(subject: End, predicate: Term, object: End): Iterable<Pair>
  terms(): Iterable<Term>
}

/** What several bases state, as if they were one. */
export class Stated implements Statements {
  private readonly bases: Layers[]
  private readonly graphs: Graph[]

  constructor(bases: Layers[]) {
    this.bases = bases.map(layers => layers.filter(graph => graph.size > 0))
    this.graphs = this.bases.flat()
  }

  /** A triple counts once for each base that has it. */
  count(subject: End, predicate: Term, object: End): number {
    let count = 0
    for (const graph of this.graphs) count += graph.count(subject, predicate, object)
    return count
  }

  pairs(subject: End, predicate: Term, object: End): Iterable<Pair> {
    const [only] = this.graphs
    if (only && this.graphs.length === 1) return only.pairs(subject, predicate, object)
    return this.pairsOfAll(subject, predicate, object)
  }

  predicates(subject: End, object: End): Term[] {
    return this.graphs.flatMap(graph => graph.predicates(subject, object))
  }

  *terms(): Generator<Term> {
    for (const [index, graph] of this.graphs.entries()) {
      const earlier = this.graphs.slice(0, index)
      for (const term of graph.terms()) if (!earlier.some(other => other.has(term))) yield term
    }
  }

  private *pairsOfAll(subject: End, predicate: Term, object: End): Generator<Pair> {
    const earlier: Graph[] = []
    for (const layers of this.bases) {
      const stating = layers.filter(graph => graph.count(subject, predicate, object) > 0)
      for (const graph of stating) {
        for (const pair of graph.pairs(subject, predicate, object)) {
          if (!earlier.some(other => other.count(pair[0], predicate, pair[1]) > 0)) yield pair
        }
      }
      earlier.push(...stating)
    }
  }
}
