import MiniSearch from 'minisearch'
import semver from 'semver'
import type {
  PackageInfo,
  PackageMatch,
  PackageVersion,
} from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { compareText, idOf } from './component.ts'
import { warehouseLimits } from './limits.ts'
import { parseQuery, type QueryWord } from './query.ts'
import { type Field, type Finds, fieldWeights, relevance } from './ranking.ts'
import type { ReadmeWords } from './readme-words.ts'
import { contentWordsOf, stemOf, wordsOf } from './terms.ts'

/** Each field holds its terms, joined by spaces. */
type Terms = Record<Field, string> & { id: string }

interface Entry {
  info: PackageInfo
  terms: Terms
  nameStems: string[]
  descriptionStems: string[]
}

type Scored = PackageInfo & Pick<PackageMatch, 'score'>

interface Hit {
  finds: (Finds | undefined)[]
  terms: Set<string>
}

/** Added to a relevance of at most 1, so that who types a name gets that package first. */
const bonus = { fullName: 2, nameInScope: 1, scope: 0.5 }

/** MiniSearch finds the terms. Its own scores are not used: they depend on the whole index. */
export class SearchIndex {
  private readonly entries = new Map<string, Entry>()
  private readonly index = new MiniSearch<Terms>({
    fields: Object.keys(fieldWeights),
    tokenize: terms => terms.split(' '),
    processTerm: term => term,
  })

  put(info: PackageInfo, readme: ReadmeWords): void {
    this.delete(info)
    const entry = entryOf(info, readme)
    this.entries.set(entry.terms.id, entry)
    this.index.add(entry.terms)
  }

  has(info: PackageInfo): boolean {
    return this.entries.get(idOf(info))?.info.filesHash === info.filesHash
  }

  delete(held: PackageVersion): void {
    const entry = this.entries.get(idOf(held))
    if (!entry) return
    this.index.remove(entry.terms)
    this.entries.delete(entry.terms.id)
  }

  /** Every match: best first, then by name, then newest first. */
  search(words: string): Scored[] {
    const text = words.slice(0, warehouseLimits.queryChars).trim().toLowerCase()
    const query = parseQuery(text)
    const matches: Scored[] = []
    for (const [id, { finds, terms }] of this.hitsOf(query)) {
      const { info, nameStems, descriptionStems } = this.entries.get(id) as Entry
      const score = relevance(query, {
        finds,
        nameShare: shareOf(nameStems, terms),
        descriptionShare: shareOf(descriptionStems, terms),
      })
      matches.push({ ...info, score: Number((score + bonusOf(text, info.name)).toFixed(5)) })
    }
    return matches.sort(
      (a, b) =>
        b.score - a.score || compareText(a.name, b.name) || semver.rcompare(a.version, b.version),
    )
  }

  private hitsOf(query: QueryWord[]): Map<string, Hit> {
    const hits = new Map<string, Hit>()
    for (const [at, { probes }] of query.entries()) {
      for (const { term, trust, prefix = false, fuzzy = false } of probes) {
        for (const { id, match } of this.index.search(term, { prefix, fuzzy })) {
          const hit: Hit = hits.get(id) ?? { finds: [], terms: new Set() }
          const finds = hit.finds[at] ?? {}
          for (const field of Object.values(match).flat() as Field[]) {
            finds[field] = Math.max(finds[field] ?? 0, trust)
          }
          for (const found of Object.keys(match)) hit.terms.add(found).add(stemOf(found))
          hit.finds[at] = finds
          hits.set(id, hit)
        }
      }
    }
    return hits
  }
}

function entryOf(held: PackageInfo, readme: ReadmeWords): Entry {
  const { name, version, description, keywords, license, author, filesHash } = held
  const { scope, bare } = partsOf(name)
  return {
    info: { name, version, description, keywords, license, author, filesHash },
    terms: {
      id: idOf(held),
      name: spellings(labelWordsOf(bare)),
      scope: spellings(labelWordsOf(scope)),
      description: spellings(contentWordsOf(description)),
      keywords: spellings(keywords.flatMap(labelWordsOf)),
      lead: stems(readme.lead),
      topics: stems(readme.topics),
      mentions: stems(readme.mentions),
    },
    nameStems: wordsOf(bare.replace(/[.-]js$|^js-/, '')).map(stemOf),
    descriptionStems: [...new Set(contentWordsOf(description).map(stemOf))],
  }
}

/** `word-wrap` is also found as `wordwrap`. */
function labelWordsOf(label: string): string[] {
  const words = wordsOf(label)
  return [...words, ...contentWordsOf(label), words.join('')]
}

/** A misspelt word has no proper stem, so typos are matched against the words as written. */
function spellings(words: string[]): string {
  return [...new Set([...words, ...words.map(stemOf)])].join(' ')
}

function stems(words: string): string {
  return words.split(' ').map(stemOf).join(' ')
}

function shareOf(stems: string[], found: Set<string>): number {
  return stems.filter(stem => found.has(stem)).length / Math.max(1, stems.length)
}

function bonusOf(text: string, name: string): number {
  const { scope, bare } = partsOf(name.toLowerCase())
  const wanted = text.replace(/^@|\/$/g, '')
  if (text === name.toLowerCase() || wanted === `${scope}/${bare}`) return bonus.fullName
  if (text === bare) return bonus.nameInScope
  return wanted === scope ? bonus.scope : 0
}

function partsOf(name: string): { scope: string; bare: string } {
  const slash = name.indexOf('/')
  return { scope: name.slice(1, Math.max(0, slash)), bare: name.slice(slash + 1) }
}
