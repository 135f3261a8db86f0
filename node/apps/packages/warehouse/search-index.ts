import semver from 'semver'
import type { PackageInfo, PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { groupBy } from '../../../group-by.ts'
import { functionLimits } from '../functions/limits.ts'
import { compareText, idOf } from './component.ts'
import { type Evidence, gather } from './evidence.ts'
import { warehouseLimits } from './limits.ts'
import { parseQuery } from './query.ts'
import { combined, contextWeight, functionFocus, packageFocus, type Terms } from './ranking.ts'
import type { ReadmeWords } from './readme-words.ts'
import { TermIndex } from './term-index.ts'
import { contentWordsOf, labelTerms, spellings, stemOf, wordsOf } from './terms.ts'

/** A package is one document, and each of its functions is another. */
interface Entry {
  info: PackageInfo
  document: number
  descriptionParts: number
  functions?: { first: number; count: number }
}

export interface Scored extends PackageInfo {
  score: number
  /** The functions that fit best, by their places in the list that was put. */
  fitting: number[]
}

/** Added to a relevance of at most 1, so that who types a name gets that package first. */
const bonus = { fullName: 2, nameInScope: 1, scope: 0.5 }

/** Finds packages by words: those of their manifests and READMEs, and those of their functions. */
export class SearchIndex {
  private readonly entries = new Map<string, Entry>()
  private readonly terms = new TermIndex()
  /** By document. A deleted one has no owner, and its postings stay until half are such. */
  private owners: (Entry | undefined)[] = []
  private nameParts: number[] = []
  private deleted = 0
  private readonly deferred = new Map<string, () => void>()

  /** Like `put`, but the work is done when the package is next asked about, or by the next search. */
  defer(held: PackageInfo, readme: () => ReadmeWords): void {
    this.deferred.set(idOf(held), () => this.put(held, readme()))
  }

  put(held: PackageInfo, readme: ReadmeWords): void {
    this.delete(held)
    const { name, version, description, keywords, license, author, filesHash } = held
    const info = { name, version, description, keywords, license, author, filesHash }
    const terms = termsOf(info, readme)
    const descriptionParts = countOf(terms.descriptionParts)
    const entry = { info, document: this.owners.length, descriptionParts }
    this.entries.set(idOf(info), entry)
    this.add(entry, terms)
  }

  /** Does nothing if the package is not in the index with these files, or has them already. */
  putFunctions(info: PackageInfo, functions: Terms[]): void {
    const entry = this.entryOf(info)
    if (!entry || entry.functions) return
    entry.functions = { first: this.owners.length, count: functions.length }
    for (const terms of functions) this.add(entry, terms)
  }

  has(info: PackageInfo): boolean {
    return this.entryOf(info) !== undefined
  }

  hasFunctions(info: PackageInfo): boolean {
    return this.entryOf(info)?.functions !== undefined
  }

  delete(held: PackageVersion): void {
    this.deferred.delete(idOf(held))
    const entry = this.entries.get(idOf(held))
    if (!entry) return
    const { first, count } = entry.functions ?? { first: 0, count: 0 }
    this.entries.delete(idOf(held))
    this.owners[entry.document] = undefined
    this.owners.fill(undefined, first, first + count)
    this.deleted += 1 + count
    if (this.deleted * 2 > this.owners.length) this.compact()
  }

  /** Every match: best first, then by name, then newest first. */
  search(words: string): Scored[] {
    return [...this.matches(words, () => true)]
  }

  /** Thousands may match and few are wanted, so `isWanted` may want fewer as they are taken. */
  *matches(words: string, isWanted: (info: PackageInfo) => boolean): Iterable<Scored> {
    const text = words.slice(0, warehouseLimits.queryChars).trim().toLowerCase()
    const evidence = this.evidenceFor(text)
    const byScore = groupBy(this.scores(evidence, bonusFor(text)), ({ score }) => score)
    for (const score of Float64Array.from(byScore.keys()).sort().reverse()) {
      const tied = (byScore.get(score) ?? [])
        .map(({ entry }) => entry)
        .filter(it => isWanted(it.info))
      for (const entry of tied.sort((one, other) => nameOrder(one.info, other.info))) {
        if (isWanted(entry.info))
          yield { ...entry.info, score, fitting: this.fitting(evidence, entry) }
      }
    }
  }

  /** Packages by the score of their best function alone, best first. */
  *functionMatches(words: string): Iterable<Scored> {
    const evidence = this.evidenceFor(words)
    const best = new Map<Entry, number>()
    for (const document of evidence.documents) {
      const entry = this.owners[document] as Entry
      if (document === entry.document) continue
      best.set(entry, Math.max(best.get(entry) ?? 0, this.functionScore(evidence, entry, document)))
    }
    const ranked = [...best].sort(
      ([a, one], [b, other]) => other - one || nameOrder(a.info, b.info),
    )
    for (const [entry, score] of ranked)
      yield { ...entry.info, score, fitting: this.fitting(evidence, entry) }
  }

  private evidenceFor(words: string): Evidence {
    for (const put of this.deferred.values()) put()
    const { owners } = this
    return gather(parseQuery(words), this.terms, owners.length, at => owners[at]?.document)
  }

  private scores(
    evidence: Evidence,
    bonusOf: (name: string) => number,
  ): { entry: Entry; score: number }[] {
    const matches: { entry: Entry; score: number }[] = []
    /** By a package's document: its place among the matches, counted from 1. */
    const places = new Uint32Array(this.owners.length)
    for (const document of evidence.documents) {
      const entry = this.owners[document] as Entry
      places[entry.document] ||= matches.push({ entry, score: 0 })
      if (document === entry.document) continue
      const match = matches[(places[entry.document] as number) - 1] as (typeof matches)[number]
      match.score = Math.max(match.score, this.functionScore(evidence, entry, document))
    }
    for (const match of matches) {
      const { info, document, descriptionParts } = match.entry
      const descriptionShare = shareOf(evidence.descriptionParts[document], descriptionParts)
      const focus = packageFocus(this.nameShare(evidence, document), descriptionShare)
      const relevance = combined((evidence.found[document] as number) * focus, match.score)
      match.score = Math.round((relevance + bonusOf(info.name)) * 1e5) / 1e5
    }
    return matches
  }

  private fitting(evidence: Evidence, entry: Entry): number[] {
    const { first, count } = entry.functions ?? { first: 0, count: 0 }
    const fits: { place: number; score: number }[] = []
    for (let place = 0; place < count; place++) {
      if (evidence.found[first + place] !== 0)
        fits.push({ place, score: this.functionScore(evidence, entry, first + place) })
    }
    const best = fits.sort((one, other) => other.score - one.score).slice(0, functionLimits.shown)
    const bar = (best[0]?.score ?? 0) * functionLimits.shownShare
    return best.filter(({ score }) => score >= bar).map(({ place }) => place)
  }

  private functionScore(evidence: Evidence, owner: Entry, document: number): number {
    const { found } = evidence
    const share = (found[document] as number) + contextWeight * (found[owner.document] as number)
    return share * functionFocus(this.nameShare(evidence, document))
  }

  private nameShare({ nameParts }: Evidence, document: number): number {
    return shareOf(nameParts[document], this.nameParts[document])
  }

  private entryOf(info: PackageInfo): Entry | undefined {
    this.deferred.get(idOf(info))?.()
    const entry = this.entries.get(idOf(info))
    return entry?.info.filesHash === info.filesHash ? entry : undefined
  }

  private add(owner: Entry, terms: Terms): void {
    this.terms.add(this.owners.length, terms)
    this.owners.push(owner)
    this.nameParts.push(countOf(terms.nameParts))
  }

  private compact(): void {
    let next = 0
    const numbers = this.owners.map(owner => (owner ? next++ : undefined))
    this.terms.renumber(numbers)
    for (const entry of this.entries.values()) {
      entry.document = numbers[entry.document] as number
      if (entry.functions) entry.functions.first = numbers[entry.functions.first] ?? 0
    }
    this.nameParts = this.nameParts.filter((_, at) => this.owners[at])
    this.owners = this.owners.filter(Boolean)
    this.deleted = 0
  }
}

export function bestMatchFirst(a: PackageVersion & { score: number }, b: typeof a): number {
  return b.score - a.score || nameOrder(a, b)
}

function nameOrder(a: PackageVersion, b: PackageVersion): number {
  return compareText(a.name, b.name) || semver.rcompare(a.version, b.version)
}

function termsOf({ name, description, keywords }: PackageInfo, readme: ReadmeWords): Terms {
  const { scope, bare } = partsOf(name)
  const described = contentWordsOf(description)
  return {
    name: labelTerms([bare]),
    scope: labelTerms([scope]),
    description: spellings(described),
    keywords: labelTerms(keywords),
    lead: stems(readme.lead.split(' ')),
    topics: stems(readme.topics.split(' ')),
    mentions: stems(readme.mentions.split(' ')),
    nameParts: stems(wordsOf(bare.replace(/[.-]js$|^js-/, ''))),
    descriptionParts: stems(described),
  }
}

function stems(words: string[]): string {
  return [...new Set(words.map(stemOf))].join(' ')
}

function countOf(terms: string | undefined): number {
  return terms ? terms.split(' ').length : 0
}

function shareOf(found = 0, all = 0): number {
  return Math.min(found / Math.max(1, all), 1)
}

function bonusFor(text: string): (name: string) => number {
  const wanted = text.replace(/^@|\/$/g, '')
  return written => {
    const name = written.toLowerCase()
    if (!name.includes(wanted)) return 0
    const { scope, bare } = partsOf(name)
    if (text === name || wanted === `${scope}/${bare}`) return bonus.fullName
    if (text === bare) return bonus.nameInScope
    return wanted === scope ? bonus.scope : 0
  }
}

function partsOf(name: string): { scope: string; bare: string } {
  const slash = name.indexOf('/')
  return { scope: name.slice(1, Math.max(0, slash)), bare: name.slice(slash + 1) }
}
