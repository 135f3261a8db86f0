import {
  owlInverseOf,
  sameAs,
  subPropertyOf,
  symmetricProperty,
  type Term,
  transitiveProperty,
} from '../graph/terms.ts'
import { Identities } from './identities.ts'
import { propertyOf } from './roles.ts'
import { type Grounds, Schema } from './schema.ts'
import type { Statements } from './stated.ts'
import { Typing } from './typing.ts'
import type { Workspace } from './workspace.ts'

export interface Ontology {
  /** In representatives, if there are `identities`. */
  stated: Statements
  identities: Identities | undefined
  schema: Schema
  typing: Typing
  transitive: Set<Term>
}

/**
 * What a schema says may itself be entailed, as by a subproperty of `owl:sameAs` or a subclass of
 * `owl:SymmetricProperty`. So it is read again with what the last reading found, until that is all.
 */
export function ontologyOf(all: Statements, workspace: Workspace): Ontology {
  const grounds: Grounds = { subProperty: new Set(), inverse: new Set(), symmetric: new Set() }
  const identifying = new Set<Term>()
  for (;;) {
    const identities =
      identifying.size > 0 ? new Identities(all, [...identifying], workspace) : undefined
    const stated = identities ?? all
    const schema = new Schema(stated, grounds, workspace)
    const typing = new Typing(stated, schema, workspace)
    const namesOf = (term: Term): Term[] => identities?.namesOf(term) ?? [term]
    const membersOf = (type: Term): Term[] =>
      [...typing.pairs(undefined, type)].flatMap(pair => pair?.[0] ?? [])
    const found: [Set<Term>, Iterable<Term>][] = [
      [grounds.subProperty, schema.kindsOf(subPropertyOf)],
      [grounds.inverse, schema.kindsOf(owlInverseOf)],
      [grounds.symmetric, membersOf(symmetricProperty).flatMap(namesOf)],
      [identifying, [...schema.kindsOf(sameAs)].map(propertyOf).flatMap(namesOf)],
    ]
    if (found.every(([known, terms]) => [...terms].every(term => known.has(term))))
      return {
        stated,
        identities,
        schema,
        typing,
        transitive: new Set(membersOf(transitiveProperty)),
      }
    for (const [known, terms] of found) for (const term of terms) known.add(term)
  }
}
