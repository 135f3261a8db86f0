import type { PackageInfo } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { contentWordsOf, stemOf } from '../../packages/warehouse/terms.ts'
import { commonWords, fillerWords } from '../../packages/warehouse/vocabulary.ts'

const vague = new Set([...fillerWords, ...commonWords].map(stemOf))
const weights = { name: 1, description: 0.8, keywords: 0.6 }
const relatedPerWord = 3
const mostRelated = 8

export function isVague(stem: string): boolean {
  return vague.has(stem)
}

/** Words that packages use together: one about a `duration` speaks of `milliseconds` too. */
export class Thesaurus {
  /** For each stem, the packages that have it: each as the weights of all its stems. */
  private readonly uses = new Map<string, Map<string, number>[]>()
  private readonly spellings = new Map<string, string>()

  constructor(packages: PackageInfo[]) {
    for (const info of packages) {
      const own = new Map<string, number>()
      for (const field of ['name', 'description', 'keywords'] as const) {
        for (const word of contentWordsOf(String(info[field]))) {
          const stem = stemOf(word)
          if (isVague(stem) || !/^\p{L}/u.test(word)) continue
          own.set(stem, Math.max(own.get(stem) ?? 0, weights[field]))
          if (!this.spellings.has(stem)) this.spellings.set(stem, word)
        }
      }
      for (const stem of own.keys()) {
        const users = this.uses.get(stem) ?? []
        this.uses.set(stem, users)
        users.push(own)
      }
    }
  }

  relatedTo(phrase: string): string[] {
    const stems = new Set(contentWordsOf(phrase).map(stemOf))
    const related = [...stems]
      .flatMap(stem =>
        this.companionsOf(stem)
          .filter(([other]) => !stems.has(other))
          .slice(0, relatedPerWord),
      )
      .sort(([, one], [, other]) => other - one)
      .flatMap(([stem]) => this.spellings.get(stem) ?? [])
    return [...new Set(related)].slice(0, mostRelated)
  }

  /** Closest first. A word that leads to no further package is of no use. */
  private companionsOf(stem: string): [stem: string, closeness: number][] {
    const users = this.uses.get(stem) ?? []
    const together = new Map<string, { weight: number; count: number }>()
    for (const own of users) {
      for (const [other, weight] of own) {
        const tally = together.get(other) ?? { weight: 0, count: 0 }
        tally.weight += weight * (own.get(stem) ?? 0)
        tally.count++
        together.set(other, tally)
      }
    }
    const countOf = (other: string): number => this.uses.get(other)?.length ?? 0
    return [...together]
      .filter(([other, { count }]) => countOf(other) > count)
      .map(([other, { weight }]): [string, number] => [
        other,
        weight / Math.sqrt(users.length * countOf(other)),
      ])
      .sort(([, one], [, other]) => other - one)
  }
}
