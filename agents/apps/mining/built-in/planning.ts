// What the TAAgent asks of the DKAgent, the CRAgent and the CVAgent.
import type { PackageVersion } from 'are-agents/agent'
import { type CompositionRequest, compositionLimits, type Part } from '../formats/composition.ts'
import { meaningLimits, type Topic } from '../formats/domains.ts'
import type { MiningRequest, PlannedFunction } from '../formats/mining.ts'
import { traitsOf } from '../formats/traits.ts'
import {
  candidatesOf,
  type Findings,
  listsOf,
  located,
  meaningsOf,
  type Need,
  worthwhile,
} from './candidates.ts'
import { keywordsOf, splitFurther } from './splitting.ts'

export type Scheme = Pick<CompositionRequest, 'parts' | 'spares' | 'effort' | 'oneStep'>

/** The fewest for one function, and how many all functions of a search share. */
const candidateCounts = { each: 5, usual: 18, wide: 48 }
const mostPhrases = 32
const mostFunctions = 12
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

export function planOf(need: Need, findings: Findings): PlannedFunction {
  const [domain] = meaningsOf([need.words], findings).flatMap(meaning => meaning.domains)
  const candidates = candidatesOf(need, findings).slice(0, candidateCounts.each)
  return { words: need.words, domain: domain?.name, candidates }
}

export function schemeFor(
  text: string,
  needs: Need[],
  findings: Findings,
  isWide: boolean,
): Scheme {
  const { each, usual, wide } = candidateCounts
  // One function has little use for all of them.
  const share = Math.round((isWide ? wide : usual) / Math.max(needs.length, 1.5))
  const count = Math.min(Math.max(share, each), compositionLimits.candidatesPerPart)
  return {
    parts: needs.map(need => partOf(need, findings, count)),
    spares: sparesFor(text, findings, isWide),
  }
}

function partOf(need: Need, findings: Findings, count: number): Part {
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
function sparesFor(text: string, findings: Findings, isWide: boolean): PackageVersion[] {
  const libraries = findings.libraries.filter(library => isWide || library.isGeneral)
  const whole = listsOf([text], findings).flatMap(list => list.slice(0, isWide ? 6 : 2))
  return located([...libraries, ...whole], findings)
}

function traitsIn(values: unknown[]): string[] {
  const textsIn = (value: unknown): string[] => {
    if (typeof value === 'string') return [value]
    return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : []
  }
  const texts = textsIn(values).slice(0, meaningLimits.traits)
  return [...new Set(texts.flatMap(traitsOf))].slice(0, meaningLimits.traits)
}

function versionOf({ name, version }: PackageVersion): PackageVersion {
  return { name, version }
}
