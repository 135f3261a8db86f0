// From what the DKAgent and the CRAgent have found to the candidates for one function.
import type { PackageVersion } from 'are-agents/agent'
import type { Knowledge, Meaning, Provider } from '../formats/domains.ts'
import type { Candidate, ServiceRequest } from '../formats/mining.ts'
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

/** A few words of a function say less than all of them. */
const pieceWeight = 0.45
const relatedWeight = 0.5
const sampleWeight = 1.2
const likingWeight = 0.3
/** Of the best score for the same phrase. What fits less is noise. */
const leastShare = 0.4

/** Scores for different phrases do not compare, so each list votes by rank. */
export function candidatesOf(need: Need, findings: Findings): Candidate[] {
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
export function listsOf(phrases: string[], findings: Findings): Provider[][] {
  return meaningsOf(phrases, findings).flatMap(({ phrase, providers }) => [
    providers,
    findings.hits.get(phrase) ?? [],
  ])
}

export function meaningsOf(phrases: string[], { meanings }: Findings): Meaning[] {
  const asked = phrases.map(keywordsOf)
  const own = meanings.filter(({ phrase }) => asked.includes(phrase))
  const rewordings = own.flatMap(meaning => meaning.rewordings)
  return [...own, ...meanings.filter(({ phrase }) => rewordings.includes(phrase))]
}

export function worthwhile(list: Provider[], share: number): Provider[] {
  return list.filter(({ score }) => score > 0 && score >= (list[0]?.score ?? 0) * share)
}

/** Each once, and only those within reach. */
export function located(packages: { name: string }[], { versions }: Findings): PackageVersion[] {
  return [...new Set(packages.map(({ name }) => name))].flatMap(name => {
    const version = versions.get(name)
    return version ? { name, version } : []
  })
}
