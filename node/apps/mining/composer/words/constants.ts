// The values that a request names, which a step may take as arguments.

import type { Constant } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { stopWords } from '../../../packages/warehouse/vocabulary.ts'
import type { Wording } from './wording.ts'

export interface Mention {
  constant: Constant
  /** Low for what is plainly meant as a value. */
  cost: number
  /** The terms that a use of it accounts for. */
  covers: number
}

const mostMentions = 24
const mostSeparators = 10

const numberWords = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ')

const namedValues: [RegExp, ...Constant[]][] = [
  [/\bcommas?\b/i, ',', ', '],
  [/\bsemi-?colons?\b/i, ';', '; '],
  [/\bcolons?\b/i, ':'],
  [/\b(?:dash|hyphen)(?:e?s)?\b/i, '-'],
  [/\bunderscores?\b/i, '_'],
  [/\b(?:dots?|periods?|full stops?)\b/i, '.'],
  [/\bslash(?:es)?\b/i, '/'],
  [/\bbackslash(?:es)?\b/i, '\\'],
  [/\b(?:pipes?|bars?)\b/i, '|'],
  [/\bspaces?\b/i, ' '],
  [/\btabs?\b/i, '\t'],
  [/\b(?:new ?)?lines?\b/i, '\n'],
  [/\b(?:asterisk|star)s?\b/i, '*'],
  [/\bplus(?: signs?|es)?\b/i, '+'],
  [/\bhash(?: signs?| marks?)?\b/i, '#'],
  [/\bampersands?\b/i, '&'],
  [/\bpercent(?:age)?\b/i, '%', 100],
  [/\bellipsis\b/i, '...', '…'],
  [/\bzero(?:e?s)?\b/i, '0'],
  [/\b(?:twice|double|half|halve|pairs?)\b/i, 2],
  [/\bhundred\b/i, 100],
  [/\bthousand\b/i, 1000],
]

const quoted = /"([^"]*)"|“([^”]*)”|`([^`]*)`|(?<!\w)'([^']*)'(?!\w)|‘([^’]*)’/g
const number = /(?<![\w.])-?\d+(?:\.\d+)?(?![\w]|\.\d)/g

/** Cheapest first. */
export function mentionsIn(text: string, examples: Example[], wording: Wording): Mention[] {
  const mentions: Mention[] = []
  const mention = (constant: Constant, cost: number, words: string): void => {
    mentions.push({ constant, cost, covers: wording.bitsIn(words) })
  }

  const quotes = [...text.matchAll(quoted)].map(match => match.slice(1).join(''))
  for (const quote of quotes) mention(quote, 0.3, quote)
  const rest = text.replace(quoted, ' ')
  for (const [digits] of rest.matchAll(number)) mention(Number(digits), 0.3, digits)
  for (const [pattern, ...constants] of namedValues) {
    const name = pattern.exec(rest)?.[0]
    if (name) for (const constant of constants) mention(constant, 0.8, name)
  }

  const fields = new Set(examples.flatMap(({ args, result }) => fieldsIn([args, result])))
  const tokens = rest.split(/\s+/).map(token => token.replace(/^\(|(?<=\w)[,.;:!?)]{1,3}$/g, ''))
  for (const token of tokens) {
    const count = numberWords.indexOf(token.toLowerCase())
    if (count >= 0) mention(count, 0.6, token)
    else if (fields.has(token)) mention(token, 0.6, token)
    else if (looksLikeCode(token)) mention(token, 0.7, token)
    else if (token && !stopWords.has(token.toLowerCase())) mention(token, 2.5, token)
  }
  for (const list of [quotes, [...new Set(tokens.filter(token => fields.has(token)))]]) {
    if (list.length > 0) mention(list.slice(0, mostMentions), 1.5, list.join(' '))
  }
  // Only a parameter that is declared as a limit takes it.
  mention(Infinity, 2.4, '')
  for (const small of [1, 2, 0]) mention(small, 4, '')
  return cheapestOf(mentions, mostMentions)
}

/** What stands between the words of the examples, and the usual ones. */
export function separatorsIn(examples: Example[]): Mention[] {
  const texts = examples.flatMap(({ args, result }) => [...args, result].flat())
  const seen = texts.flatMap(text =>
    typeof text === 'string' ? (text.slice(0, 200).match(/[^\p{L}\p{N}]+/gu) ?? []) : [],
  )
  const separators = [
    ...seen.filter(run => run.length <= 3).map(constant => ({ constant, cost: 1.2, covers: 0 })),
    ...['', ' ', ',', '\n'].map(constant => ({ constant, cost: 1.1, covers: 0 })),
  ]
  return cheapestOf(separators, mostSeparators)
}

function cheapestOf(mentions: Mention[], count: number): Mention[] {
  const byValue = new Map<string, Mention>()
  for (const mention of mentions.toSorted((a, b) => a.cost - b.cost)) {
    const key = JSON.stringify(mention.constant)
    if (!byValue.has(key)) byValue.set(key, mention)
  }
  return [...byValue.values()].slice(0, count)
}

/** Such as `yyyy-MM-dd` or `server.port`. */
function looksLikeCode(token: string): boolean {
  return /[^\p{L}\p{N}'-]|\p{Ll}\p{Lu}|-.*-/u.test(token) && Number.isNaN(Number(token))
}

function fieldsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return []
  const inner = Object.values(value).flatMap(fieldsIn)
  return Array.isArray(value) ? inner : [...Object.keys(value), ...inner]
}
