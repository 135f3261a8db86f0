import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import {
  type Library,
  meaningLimits,
  type Provider,
} from '../../../../agents/apps/mining/formats/domains.ts'
import type { PackageInfo, PackageMatch } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { groupBy } from '../../../group-by.ts'
import { warehouseLimits } from '../../packages/warehouse/limits.ts'
import { parseQuery } from '../../packages/warehouse/query.ts'
import { readmeWordsOf } from '../../packages/warehouse/readme-words.ts'
import { SearchIndex } from '../../packages/warehouse/search-index.ts'
import { wordsOf } from '../../packages/warehouse/terms.ts'
import { stopWords } from '../../packages/warehouse/vocabulary.ts'
import type { Declaration } from './declarations.ts'

type Scored = Pick<PackageMatch, 'name' | 'version' | 'author' | 'score'>

const noReadme = readmeWordsOf('')
const libraryFunctions = 50
const general = /\b(?:utils?|utilit(?:y|ies)|functional|stdlib|helpers|toolkit)\b/i
/** A mined program passes no callbacks. */
const controlFlow = /\b(?:async|callbacks?)\b/i
/** Of a package's best function: what fits less is only noise. */
const leastShareOfBest = 0.6
/** From here, a word is in a function's name or comment, and not only in its package's keywords. */
const sureScore = 0.4
/** Words that fewer functions have count about the same. */
const rareCount = 4

/** Finds functions by their names and comments, with the index that finds packages by words. */
export class FunctionIndex {
  size = 0
  readonly libraries: Library[] = []
  private readonly index = new SearchIndex()
  private readonly byWord = new LRUCache<string, Scored[]>({ max: 64 })

  async add(info: PackageInfo, declarations: Declaration[]): Promise<void> {
    const { name: owner, keywords } = info
    const about = { ...noReadme, topics: [owner, ...keywords].join(' ').toLowerCase() }
    for (const [name, summary] of declarations) {
      // The index needs a version only to order equals. The author's field carries the package.
      const entry = { name, version: `0.0.${this.size++}`, description: summary, author: owner }
      this.index.put({ ...entry, keywords: [], license: '', filesHash: '' }, about)
      if (this.size % 100 === 0) await setImmediate()
    }
    if (declarations.length < libraryFunctions) return
    const isGeneral = general.test(keywords.join()) && !controlFlow.test(keywords.join())
    this.libraries.push({ name: owner, functions: declarations.length, isGeneral })
  }

  providersOf(phrase: string): Provider[] {
    const byPackage = groupBy(this.search(phrase), found => found.author)
    return [...byPackage].slice(0, meaningLimits.packagesPerPhrase).map(([name, found]) => {
      const score = found[0]?.score ?? 0
      const functions = found
        .filter(other => other.score >= score * leastShareOfBest)
        .slice(0, meaningLimits.functionsPerPackage)
      return { name, score, functions: functions.map(it => it.name) }
    })
  }

  /** Thousands of functions `remove` something, and few `duplicates`: a rare word counts for more. */
  private search(phrase: string): Scored[] {
    const words = [...new Set(wordsOf(phrase))].filter(word => !stopWords.has(word))
    const totals = new Map<string, Scored>()
    let allWeight = 0
    for (const word of words.slice(0, warehouseLimits.queryWords)) {
      const found = this.fitting(word)
      const sure = found.filter(({ score }) => score >= sureScore).length
      const weight = (parseQuery(word)[0]?.weight ?? 0) / Math.log(rareCount + sure)
      // A word that nothing has says nothing of which function is meant.
      allWeight += found.length > 0 ? weight : weight / 2
      for (const one of found) {
        const total = totals.get(one.version) ?? { ...one, score: 0 }
        total.score += weight * one.score
        totals.set(one.version, total)
      }
    }
    return [...totals.values()]
      .map(total => ({ ...total, score: (total.score / allWeight) * focusOf(total.name, words) }))
      .sort((one, other) => other.score - one.score)
  }

  private fitting(word: string): Scored[] {
    const found = this.byWord.get(word) ?? this.index.search(word).map(withoutBonus)
    this.byWord.set(word, found)
    return found
  }
}

/** The index adds a whole number for a name that is typed exactly. */
function withoutBonus({ name, version, author, score }: Scored): Scored {
  return { name, version, author, score: score % 1 }
}

/** Of `sum`, `sumBy` and `sumNthPowerDeviations`, the name that says no more than was asked. */
function focusOf(name: string, words: string[]): number {
  const own = name.toLowerCase() === name ? [name] : name.split(/(?=[A-Z][a-z])/)
  const isAsked = (part: string): boolean =>
    words.some(word => word.slice(0, 4) === part.slice(0, 4).toLowerCase())
  return 0.9 ** Math.min(own.filter(part => !isAsked(part)).length, 4)
}
