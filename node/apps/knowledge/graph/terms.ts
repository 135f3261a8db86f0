import type { Term as ParsedTerm } from 'n3'

/** An IRI, blank node or literal in N-Triples form, or in a pattern a `?variable`. */
export type Term = string
export type Triple = [subject: Term, predicate: Term, object: Term]

export const standardPrefixes = {
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  rdfs: 'http://www.w3.org/2000/01/rdf-schema#',
  xsd: 'http://www.w3.org/2001/XMLSchema#',
  owl: 'http://www.w3.org/2002/07/owl#',
}

export const rdfType = `<${standardPrefixes.rdf}type>`
export const subClassOf = `<${standardPrefixes.rdfs}subClassOf>`
export const subPropertyOf = `<${standardPrefixes.rdfs}subPropertyOf>`
export const rdfsDomain = `<${standardPrefixes.rdfs}domain>`
export const rdfsRange = `<${standardPrefixes.rdfs}range>`
export const equivalentClass = `<${standardPrefixes.owl}equivalentClass>`
export const equivalentProperty = `<${standardPrefixes.owl}equivalentProperty>`
export const owlInverseOf = `<${standardPrefixes.owl}inverseOf>`
export const sameAs = `<${standardPrefixes.owl}sameAs>`
export const symmetricProperty = `<${standardPrefixes.owl}SymmetricProperty>`
export const transitiveProperty = `<${standardPrefixes.owl}TransitiveProperty>`

export const reasonedWith = new Set([
  ...[rdfType, subClassOf, subPropertyOf, rdfsDomain, rdfsRange],
  ...[equivalentClass, equivalentProperty, owlInverseOf, sameAs],
  ...[symmetricProperty, transitiveProperty],
])

const plainString = `${standardPrefixes.xsd}string`
export const absoluteIri = /^[a-z][a-z0-9+.-]*:[^\0- <>"{}|^`\\]*$/i

export const isIri = (term: Term): boolean => term.startsWith('<')
export const isLiteral = (term: Term): boolean => term.startsWith('"')
export const isBlank = (term: Term): boolean => term.startsWith('_')

/** One spelling for each term, so that equal terms are equal strings. */
export function termOf(parsed: ParsedTerm): Term {
  if (parsed.termType === 'NamedNode') return `<${parsed.value}>`
  if (parsed.termType === 'BlankNode') return `_:${parsed.value}`
  if (parsed.termType !== 'Literal') return `?${parsed.value}`
  // Every escape that JSON writes is one of N-Triples too.
  const text = JSON.stringify(parsed.value)
  const { direction } = parsed as { direction?: string }
  if (parsed.language) return `${text}@${parsed.language}${direction ? `--${direction}` : ''}`
  const datatype = parsed.datatype.value
  return datatype === plainString ? text : `${text}^^<${datatype}>`
}
