import type { End, Pair } from '../graph/graph.ts'
import { subPropertyOf, type Term } from '../graph/terms.ts'
import type { Stated } from './stated.ts'
import type { Workspace } from './workspace.ts'

type Lookup = (term: Term) => Set<Term>
type Step = (term: Term) => Term[]

/** The terms that one or more steps lead to. A term is among its own only in a cycle. */
export interface Hierarchy {
  above: Lookup
  below: Lookup
  /** The terms and all above them, in one walk. */
  upFrom(terms: Iterable<Term>): Set<Term>
}

/** The hierarchies of properties and classes, read as far as a query needs them. */
export class Schema {
  readonly properties: Hierarchy
  /** `rdfs:subPropertyOf`, and whatever is declared to be a kind of it. */
  private readonly kindsOfSubProperty = new Set([subPropertyOf])
  /** The property and those below it, as far as any triple uses them. */
  readonly kindsOf: Lookup

  constructor(
    private readonly stated: Stated,
    private readonly workspace: Workspace,
  ) {
    const kinds = this.kindsOfSubProperty
    for (let known = 0; known < kinds.size; ) {
      known = kinds.size
      for (const kind of kinds)
        for (const [lower] of this.links(undefined, subPropertyOf, kind)) kinds.add(lower)
    }
    this.properties = this.hierarchy(subPropertyOf)
    this.kindsOf = workspace.memo(property => {
      const all = [property, ...this.properties.below(property)]
      return new Set(all.filter(kind => stated.count(undefined, kind, undefined) > 0))
    })
  }

  /** What is stated with the property or with one below it. A pair may come more than once. */
  *links(subject: End, property: Term, object: End): Generator<Pair> {
    const kinds = property === subPropertyOf ? this.kindsOfSubProperty : this.kindsOf(property)
    for (const kind of kinds) yield* this.stated.pairs(subject, kind, object)
  }

  linkCount(subject: End, property: Term, object: End): number {
    let count = 0
    for (const kind of this.kindsOf(property)) count += this.stated.count(subject, kind, object)
    return count
  }

  hierarchy(relation: Term): Hierarchy {
    const up: Step = term => Array.from(this.links(term, relation, undefined), pair => pair[1])
    const down: Step = term => Array.from(this.links(undefined, relation, term), pair => pair[0])
    return {
      above: this.workspace.memo(term => walk(up(term), up)),
      below: this.workspace.memo(term => walk(down(term), down)),
      upFrom: terms => walk(terms, up),
    }
  }
}

function walk(starts: Iterable<Term>, step: Step): Set<Term> {
  const reached = new Set(starts)
  for (const term of reached) for (const next of step(term)) reached.add(next)
  return reached
}
