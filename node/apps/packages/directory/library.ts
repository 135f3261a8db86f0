import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Absent } from '../../../../agents/apps/packages/formats/search.ts'
import { groupBy } from '../../../group-by.ts'
import type { Member } from '../../../network/membership/members.ts'
import { keyOf, Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import type { Found } from '../catalogue/catalogue.ts'
import { compareText } from '../warehouse/component.ts'
import { readmeWordsOf } from '../warehouse/readme-words.ts'
import { SearchIndex } from '../warehouse/search-index.ts'
import { libraryLimits } from './limits.ts'
import { digestAfter, type Entry, hashIn, partCount, partsOf, type Update } from './summary.ts'

interface Cover {
  digest: string
  /** For each part. */
  counts: number[]
}

export type Holder = Entry & { peer: string }

const noReadme = readmeWordsOf('')

/** The directory library: what each other member held when it was last heard from. */
export class Library {
  private readonly covers: Table<Cover>
  private readonly parts: Table<Entry[]>
  private readonly indexes = new LRUCache<string, SearchIndex>({ max: libraryLimits.absentIndexes })
  /** By member, part and its hash: each name's stamp. */
  private readonly stamps = new LRUCache<string, Map<string, string | undefined>>({
    max: libraryLimits.stampedParts,
  })

  constructor(
    private readonly host: AppHost,
    readonly offers: (found: Found) => boolean,
  ) {
    this.covers = new Table(host.store, 'library-cover')
    this.parts = new Table(host.store, 'library-part')
    host.tasks.detach(() => this.forgetFormerMembers())
  }

  summaries(): { peer: string; digest: string; packages: number }[] {
    return this.others().map(member => {
      const { digest, counts } = this.coverOf(member)
      return { peer: member.name, digest, packages: counts.reduce((sum, count) => sum + count, 0) }
    })
  }

  digestOf(member: Member): string {
    return this.coverOf(member).digest
  }

  teamDigestOf(member: Member): string {
    const { digest } = this.coverOf(member)
    return Array.from({ length: libraryLimits.teamParts }, (_, at) =>
      hashIn(digest, libraryLimits.parts + at),
    ).join('')
  }

  /** Empty if that member holds nothing of the name, and undefined if its summary cannot tell. */
  stampOf(member: Member, name: string): string | undefined {
    const { digest, counts } = this.coverOf(member)
    for (const part of partsOf(name)) {
      const count = counts[part] ?? 0
      if (count >= libraryLimits.entriesPerPart) return undefined
      if (count === 0) continue
      const key = keyOf(member.key, part)
      const version = key + hashIn(digest, part)
      const stamps =
        this.stamps.get(version) ?? new Map(this.parts.get(key)?.map(it => [it.name, it.stamp]))
      this.stamps.set(version, stamps)
      if (stamps.has(name)) return stamps.get(name)
    }
    return ''
  }

  completes(peer: string, update: Update): boolean {
    const member = this.host.members.named(peer)
    return !member || digestAfter(this.coverOf(member).digest, update) === update.digest
  }

  record(peer: string, update: Update): void {
    const member = this.host.members.named(peer)
    if (!member || update.parts.length === 0) return
    const { digest, counts: stored } = this.coverOf(member)
    const counts = Array.from({ length: partCount }, (_, part) => stored[part] ?? 0)
    for (const [part, entries] of update.parts) {
      this.parts.put(keyOf(member.key, part), entries)
      counts[part] = entries.length
    }
    this.covers.put(member.key, { digest: digestAfter(digest, update), counts })
  }

  /** Only what is offered. The function that it returns reads each part once. */
  lookUp(): (name: string) => Holder[] {
    const read = new Map<number, Map<string, Holder[]>>()
    return name =>
      partsOf(name).flatMap(part => {
        const byName = read.get(part) ?? this.holdersIn(part)
        read.set(part, byName)
        return (byName.get(name) ?? []).filter(held => this.offers(held))
      })
  }

  /** Only what is offered. */
  heldBy(peer: string): Holder[] {
    const member = this.host.members.named(peer)
    if (!member) return []
    return this.coverOf(member)
      .counts.flatMap((count, part) => (count > 0 && this.parts.get(keyOf(member.key, part))) || [])
      .filter(entry => this.offers(entry))
      .map(entry => ({ ...entry, peer }))
  }

  /** What the members that are off held under a name, when they were last heard from. */
  heldAway(name: string): { peer: string; version: string }[] {
    const away = this.others().filter(({ key }) => !this.host.calls.canReach(key))
    return this.lookUp()(name)
      .filter(({ peer }) => away.some(member => member.name === peer))
      .map(({ peer, version }) => ({ peer, version }))
  }

  /** The same in sentences, each with a space before it. */
  whoHad(name: string): string {
    return [...groupBy(this.heldAway(name), ({ peer }) => peer)]
      .map(
        ([peer, held]) =>
          ` ${peer} had ${held.map(it => it.version).join(', ')} when last connected.`,
      )
      .join('')
  }

  /** Best first, by name and description alone. */
  async searchSummaries(words: string, peers: string[]): Promise<(Absent & { score: number })[]> {
    const matches = []
    for (const member of this.others().filter(({ name }) => peers.includes(name))) {
      const index = await this.indexOf(member)
      const best = index.search(words).slice(0, libraryLimits.absentMatches * 4)
      matches.push(...best.map(({ name, version, score }) => ({ name, version, score, member })))
    }
    const holdersOf = this.lookUp()
    return matches
      .map(({ member, ...match }) => ({ ...match, peer: member.name }))
      .filter(({ name, version, peer }) =>
        holdersOf(name).some(held => held.peer === peer && held.version === version),
      )
      .sort((one, other) => other.score - one.score || compareText(one.name, other.name))
  }

  private holdersIn(part: number): Map<string, Holder[]> {
    const byName = new Map<string, Holder[]>()
    for (const { key, name: peer } of this.others()) {
      for (const entry of this.parts.get(keyOf(key, part)) ?? []) {
        const holders = byName.get(entry.name) ?? []
        byName.set(entry.name, holders)
        holders.push({ ...entry, peer })
      }
    }
    return byName
  }

  private async indexOf(member: Member): Promise<SearchIndex> {
    const key = keyOf(member.key, this.coverOf(member).digest)
    const cached = this.indexes.get(key)
    if (cached) return cached
    const index = new SearchIndex()
    for (let part = 0; part < partCount; part++) {
      for (const entry of this.parts.get(keyOf(member.key, part)) ?? [])
        index.put({ ...entry, keywords: [], license: '', author: '' }, noReadme)
      await setImmediate()
    }
    this.indexes.set(key, index)
    return index
  }

  private coverOf({ key }: Member): Cover {
    return this.covers.get(key) ?? { digest: '', counts: [] }
  }

  private others(): Member[] {
    const { members } = this.host
    return members.all().filter(({ key }) => key !== members.self.key)
  }

  private async forgetFormerMembers(): Promise<void> {
    for await (const [key, { counts }] of this.covers.entries()) {
      if (this.host.members.all().some(member => member.key === key)) continue
      this.covers.delete(key)
      for (const part of counts.keys()) this.parts.delete(keyOf(key, part))
    }
  }
}
