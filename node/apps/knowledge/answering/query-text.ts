import { Lexer, type Token } from 'n3'
import type { KnowledgeBaseInfo } from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError } from '../../../errors.ts'
import { standardPrefixes, type Triple } from '../graph/terms.ts'
import { readTurtle, TurtleError } from '../graph/turtle.ts'
import { knowledgeLimits } from '../limits.ts'

const { expandedChars, prefixChars } = knowledgeLimits

/** The IRIs that a prefix may stand for. With several it has to be declared. */
export type Prefixes = Map<string, Set<string>>

/** A `$variable`, or else something inside which a `$` is just a character. */
const dollarOrQuoted =
  /(?<![\w:])\$(?=\w)|("""|''')(?:\\.|[^\\])*?(?:\1|$)|(["'])(?:\\.|[^\\\n])*?(?:\2|\n|$)|<[^<>\s]*>|#[^\n]*|\\./gs

export function prefixesFor(
  declared: KnowledgeBaseInfo['prefixes'],
  given: Record<string, string> = {},
): Prefixes {
  const prefixes: Prefixes = new Map()
  for (const { prefix, iri } of declared)
    prefixes.set(prefix, (prefixes.get(prefix) ?? new Set<string>()).add(iri))
  for (const [prefix, iri] of Object.entries(standardPrefixes))
    if (prefixes.get(prefix)?.size !== 1) prefixes.set(prefix, new Set([iri]))
  for (const [prefix, iri] of Object.entries(given)) prefixes.set(prefix, new Set([iri]))
  return prefixes
}

export function unambiguous(prefixes: Prefixes): [prefix: string, iri: string][] {
  return [...prefixes].flatMap(([prefix, [iri = '', other]]) => (other ? [] : [[prefix, iri]]))
}

/**
 * Reads one part of a query, whose last dot may be left out. What it declares joins `prefixes`,
 * for the parts after it.
 */
export function readPart(part: string, text: string, prefixes: Prefixes): Triple[] {
  const hasVariables = part !== 'premises'
  const turtle = `${text.replace(dollarOrQuoted, found => (found === '$' ? '?' : found))}\n`
  // All on the first line, which keeps the lines' numbers.
  const declarations = unambiguous(prefixes)
    .filter(([prefix]) => text.includes(`${prefix}:`))
    .map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}> `)
  const last = tokensOf(turtle).at(-2)
  const isOpen = last !== undefined && last.type !== '.'
  const triples: Triple[] = []
  let chars = 0
  const onTriple = (triple: Triple): void => {
    for (const term of triple) chars += term.length
    if (chars > expandedChars) throw tooLong(part, `Written out, it is over ${expandedChars}`)
    triples.push(triple)
  }
  const onPrefix = (prefix: string, iri: string): void => {
    if (prefix.length + iri.length > prefixChars)
      throw tooLong(part, `A prefix is over ${prefixChars}`)
    prefixes.set(prefix, new Set([iri]))
  }
  try {
    readTurtle([...declarations, turtle.replace(/^\ufeff/, ''), isOpen ? '.' : ''], {
      scope: part.replace(' ', ''),
      hasVariables,
      onTriple,
      onPrefix,
    })
  } catch (error) {
    if (!(error instanceof TurtleError)) throw error
    const advice = adviceFor(error, text, prefixes, hasVariables)
    if (error.line <= text.split('\n').length) throw error.in(part, advice)
    throw new AreError('invalid', `${part}: It ends in the middle of a triple. ${advice}`)
  }
  return triples
}

function tooLong(part: string, fault: string): AreError {
  return new AreError('invalid', `${part}: ${fault} characters. Shorten it.`)
}

/** The parser says what is wrong with a text that has none. */
function tokensOf(turtle: string): Token[] {
  try {
    return new Lexer({ n3: true }).tokenize(turtle)
  } catch {
    return []
  }
}

function adviceFor(
  { undefinedPrefix: prefix }: TurtleError,
  text: string,
  prefixes: Prefixes,
  hasVariables: boolean,
): string {
  if (prefix !== undefined) {
    const iris = [...(prefixes.get(prefix) ?? [])].slice(0, 5).map(iri => `<${iri}>`)
    const clash = iris.length > 1 ? `The loaded files have it as ${iris.join(' and ')}. ` : ''
    return `${clash}Begin with PREFIX ${prefix}: ${iris[0] ?? '<IRI>'}`
  }
  if (!hasVariables) return 'Premises are Turtle, without variables.'
  return /\b(select|ask|filter|where)\b/i.test(text)
    ? 'Of a SPARQL query, give only the prefixes and the triple patterns between the braces.'
    : 'Write Turtle with variables, such as: ?who a ex:Person ; ex:name ?name'
}
