import type { End, Pair } from '../graph/graph.ts'
import {
  equivalentClass,
  equivalentProperty,
  subClassOf,
  subPropertyOf,
  type Term,
} from '../graph/terms.ts'
import { directedAs, inverseOf, propertyOf, type Role, statedCount, statedPairs } from './roles.ts'
import type { Statements } from './stated.ts'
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

/** What has to be known before the hierarchy of roles can be read. */
export interface Grounds {
  /** The roles that state `rdfs:subPropertyOf`. */
  subProperty: Set<Role>
  /** The roles that state `owl:inverseOf`. */
  inverse: Set<Role>
  symmetric: Set<Term>
}

/** An equivalence is an inclusion both ways. */
export const inclusions = new Map([
  [equivalentClass, subClassOf],
  [equivalentProperty, subPropertyOf],
])
const equivalences = new Map([...inclusions].map(([both, one]) => [one, both]))

/** The hierarchies of roles, properties and classes, read as far as a query needs them. */
export class Schema {
  /** One role is below another if each of its pairs is one of the other's. */
  readonly roles: Hierarchy
  readonly properties: Hierarchy
  readonly classes: Hierarchy
  /** The role and those below it, as far as any triple uses them. */
  readonly kindsOf: Lookup

  constructor(
    private readonly stated: Statements,
    private readonly grounds: Grounds,
    private readonly workspace: Workspace,
  ) {
    this.roles = this.hierarchy(
      role => this.nextTo(role, 'above'),
      role => this.nextTo(role, 'below'),
    )
    this.kindsOf = workspace.memo(role => {
      const all = [role, ...this.roles.below(role)]
      return new Set(all.filter(kind => statedCount(stated, undefined, kind, undefined) > 0))
    })
    this.properties = this.hierarchyBy(subPropertyOf)
    this.classes = this.hierarchyBy(subClassOf)
  }

  /** Whether any property that is stated also holds the other way round, under some name. */
  get hasInverses(): boolean {
    const { inverse, symmetric } = this.grounds
    const isEquated = [...inclusions.keys()].some(term => this.kindsOf(term).size > 0)
    return inverse.size + symmetric.size > 0 || isEquated
  }

  /** What is stated with the role or with one below it. A pair may come more than once. */
  *links(subject: End, role: Role, object: End): Generator<Pair> {
    for (const kind of this.kindsOf(role)) yield* statedPairs(this.stated, subject, kind, object)
  }

  linkCount(subject: End, role: Role, object: End): number {
    let count = 0
    for (const kind of this.kindsOf(role)) count += statedCount(this.stated, subject, kind, object)
    return count
  }

  private nextTo(role: Role, side: 'above' | 'below'): Role[] {
    const { subProperty, inverse, symmetric } = this.grounds
    const property = propertyOf(role)
    const reached = (by: Role): Term[] =>
      Array.from(statedPairs(this.stated, property, by, undefined), pair => pair[1])
    const implied = (side === 'above' ? inclusions : equivalences).get(property)
    const next = [
      ...[...subProperty].flatMap(by => reached(side === 'above' ? by : inverseOf(by))),
      ...[...inverse].flatMap(by => [...reached(by), ...reached(inverseOf(by))]).map(inverseOf),
      ...(symmetric.has(property) ? [inverseOf(property)] : []),
      ...(implied ? [implied, inverseOf(implied)] : []),
    ]
    return next.map(other => directedAs(role, other))
  }

  private hierarchyBy(relation: Term): Hierarchy {
    return this.hierarchy(
      term => Array.from(this.links(term, relation, undefined), pair => pair[1]),
      term => Array.from(this.links(undefined, relation, term), pair => pair[0]),
    )
  }

  private hierarchy(up: Step, down: Step): Hierarchy {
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
