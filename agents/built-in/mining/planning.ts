// From what the DKAgent and the CRAgent have found to the candidates for each function.
import type { PackageVersion } from 'are-agents/agent'
import { compositionLimits, type Part } from '../../formats/composition.ts'
import {
  type Knowledge,
  type Lesson,
  type Meaning,
  meaningLimits,
  type Provider,
  type Topic,
} from '../../formats/domains.ts'
import type {
  Candidate,
  MiningRequest,
  PlannedFunction,
  ServiceRequest,
} from '../../formats/mining.ts'
import { componentsOf, type Program } from '../../formats/program.ts'
import { traitsOf } from '../../formats/traits.ts'
import { keywordsOf, splitFurther } from './splitting.ts'

/** One function that a request asks for. */
export interface Need {
  words: string
  /** Other words for it, from the user. */
  hints: string[]
  /** The first takes the examples' arguments, and the last gives their results. */
  isFirst: boolean
  isLast: boolean
}

export interface Findings extends Pick<Knowledge, 'meanings' | 'libraries' | 'handlers'> {
  /** The packages that a search by words found, by phrase. */
  hits: Map<string, Provider[]>
  versions: Map<string, string>
  preferences: ServiceRequest['preferences']
}

const mostPhrases = 32
const mostFunctions = 12
/** A few words of a function say less than all of them. */
const pieceWeight = 0.45
const relatedWeight = 0.5
const sampleWeight = 1.2
const likingWeight = 0.3
/** Of the best score for the same phrase. What fits less is noise. */
const leastShare = 0.4
/** A package with this score for the whole request says of itself that it does all of it. */
const wholeScore = 0.5

/** What to look up, the most telling first. */
export function topicOf({ text, examples }: MiningRequest, needs: Need[]): Topic {
  const main = needs.flatMap(({ words, hints }) => [words, ...hints])
  const pieces = needs.flatMap(({ words }) => splitFurther(words))
  return {
    phrases: [...new Set([...main, text, ...pieces].map(keywordsOf))].slice(0, mostPhrases),
    traits: {
      args: traitsIn(examples.map(example => example.args)),
      results: traitsIn(examples.map(example => example.result)),
    },
  }
}

/** What has yet to be searched for by words. */
export function searchesFor(needs: Need[], findings: Findings): string[] {
  const related = meaningsOf(
    needs.map(need => need.words),
    findings,
  ).map(meaning => meaning.related.join(' '))
  const phrases = new Set([...findings.meanings.map(meaning => meaning.phrase), ...related])
  return [...phrases].filter(phrase => phrase !== '' && !findings.hits.has(phrase))
}

export function planOf(need: Need, findings: Findings, count: number): PlannedFunction {
  const [domain] = meaningsOf([need.words], findings).flatMap(meaning => meaning.domains)
  const candidates = candidatesOf(need, findings).slice(0, count)
  return { words: need.words, domain: domain?.name, candidates }
}

export function partOf(need: Need, findings: Findings, count: number): Part {
  const meanings = meaningsOf([need.words, ...need.hints], findings)
  const providers = meanings.flatMap(meaning => worthwhile(meaning.providers, 0.75))
  const functions = providers
    .sort((one, other) => other.score - one.score)
    .flatMap(provider => provider.functions)
  const synonyms = [
    ...need.hints,
    ...[...new Set(functions)].slice(0, mostFunctions),
    ...meanings.flatMap(meaning => meaning.synonyms),
  ]
  return {
    words: need.words,
    synonyms: [...new Set(synonyms)].slice(0, compositionLimits.synonymsPerPart),
    candidates: candidatesOf(need, findings).slice(0, count).map(versionOf),
  }
}

/** The packages that may do the whole job by themselves. */
export function allRoundersFor(text: string, findings: Findings): PackageVersion[] {
  const lists = listsOf([text], findings)
  const names = lists.flat().filter(provider => provider.score >= wholeScore)
  return located(names, findings).slice(0, 4)
}

/** What may serve any part: the general libraries, or all of them, and what fits the whole. */
export function sparesFor(text: string, findings: Findings, isWide: boolean): PackageVersion[] {
  const libraries = findings.libraries.filter(library => isWide || library.isGeneral)
  const whole = listsOf([text], findings).flatMap(list => list.slice(0, isWide ? 6 : 2))
  return located([...libraries, ...whole], findings)
}

/** Credits each of a program's components to the function that had it among its candidates. */
export function lessonsOf(program: Program, parts: Part[]): Lesson[] {
  const lessons = parts.map(({ words }): Lesson => ({ words: keywordsOf(words), providers: [] }))
  for (const { name, export: path } of componentsOf(program)) {
    const ranks = parts.map(({ candidates, synonyms = [] }) => {
      const rank = candidates.findIndex(candidate => candidate.name === name)
      if (rank < 0) return Infinity
      return synonyms.includes(path) ? rank - candidates.length : rank
    })
    const best = Math.min(...ranks)
    const functions = path === 'default' ? [] : [path]
    if (best < Infinity) lessons[ranks.indexOf(best)]?.providers.push({ name, functions })
  }
  return lessons.filter(lesson => lesson.providers.length > 0)
}

/** Scores for different phrases do not compare, so each list votes by rank. */
function candidatesOf(need: Need, findings: Findings): Candidate[] {
  const { words, hints, isFirst, isLast } = need
  const votes = new Map<string, { weight: number; functions: string[] }>()
  const add = ({ name, functions }: Provider, weight: number): void => {
    const tally = votes.get(name) ?? { weight: 0, functions: [] }
    tally.weight += weight
    if (tally.functions.length === 0) tally.functions = functions
    votes.set(name, tally)
  }
  const vote = (list: Provider[], weight: number): void => {
    for (const [rank, provider] of worthwhile(list, leastShare).entries())
      add(provider, (weight * provider.score) / (list[0]?.score ?? 1) / (1 + rank / 2))
  }
  for (const list of listsOf([words, ...hints], findings)) vote(list, 1)
  for (const list of listsOf(splitFurther(words), findings)) vote(list, pieceWeight)

  for (const { related } of meaningsOf([words], findings))
    vote(findings.hits.get(related.join(' ')) ?? [], relatedWeight)
  const { args, results } = findings.handlers
  for (const handler of [...(isFirst ? args : []), ...(isLast ? results : [])])
    add(handler, handler.score * sampleWeight)

  const liking = new Map(findings.preferences)
  const weightOf = (name: string): number =>
    (votes.get(name)?.weight ?? 0) + (liking.get(name) ?? 0) * likingWeight
  const ranked = [...votes.keys()].sort((one, other) => weightOf(other) - weightOf(one))
  return located(
    ranked.map(name => ({ name })),
    findings,
  ).map(held => ({
    ...held,
    functions: votes.get(held.name)?.functions ?? [],
  }))
}

/** By function and by package, for each phrase and each of its rewordings. */
function listsOf(phrases: string[], findings: Findings): Provider[][] {
  return meaningsOf(phrases, findings).flatMap(({ phrase, providers }) => [
    providers,
    findings.hits.get(phrase) ?? [],
  ])
}

function meaningsOf(phrases: string[], { meanings }: Findings): Meaning[] {
  const asked = phrases.map(keywordsOf)
  const own = meanings.filter(({ phrase }) => asked.includes(phrase))
  const rewordings = own.flatMap(meaning => meaning.rewordings)
  return [...own, ...meanings.filter(({ phrase }) => rewordings.includes(phrase))]
}

function traitsIn(values: unknown[]): string[] {
  const textsIn = (value: unknown): string[] => {
    if (typeof value === 'string') return [value]
    return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : []
  }
  const texts = textsIn(values).slice(0, meaningLimits.traits)
  return [...new Set(texts.flatMap(traitsOf))].slice(0, meaningLimits.traits)
}

function worthwhile(list: Provider[], share: number): Provider[] {
  return list.filter(({ score }) => score > 0 && score >= (list[0]?.score ?? 0) * share)
}

/** Each once, and only those within reach. */
function located(packages: { name: string }[], { versions }: Findings): PackageVersion[] {
  return [...new Set(packages.map(({ name }) => name))].flatMap(name => {
    const version = versions.get(name)
    return version ? { name, version } : []
  })
}

function versionOf({ name, version }: PackageVersion): PackageVersion {
  return { name, version }
}
