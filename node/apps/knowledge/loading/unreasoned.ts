import type { Graph } from '../graph/graph.ts'
import { reasonedWith, standardPrefixes } from '../graph/terms.ts'

const owl = `<${standardPrefixes.owl}`
const mostNamed = 50
const nameChars = 60

/** Declarations and annotations, which say nothing more of the data than is stated. */
const inert = new Set([
  ...['Class', 'ObjectProperty', 'DatatypeProperty', 'AnnotationProperty', 'NamedIndividual'],
  ...['Ontology', 'OntologyProperty', 'versionInfo', 'versionIRI', 'priorVersion'],
  ...['backwardCompatibleWith', 'incompatibleWith'],
  ...['deprecated', 'DeprecatedClass', 'DeprecatedProperty'],
  ...['Axiom', 'Annotation', 'annotatedSource', 'annotatedProperty', 'annotatedTarget'],
])

/** The graph's OWL terms whose meaning no query takes into account, as `owl:name`. */
export function unreasonedTermsOf({ dictionary }: Graph): string[] {
  return dictionary
    .startingWith(owl)
    .filter(term => !reasonedWith.has(term))
    .map(term => term.slice(owl.length, -1))
    .filter(name => name !== '' && !inert.has(name))
    .slice(0, mostNamed)
    .map(name => `owl:${name.slice(0, nameChars)}`)
}
