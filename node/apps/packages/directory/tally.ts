import {
  type Absent,
  type Missed,
  type Question,
  type SearchAnswer,
  type SearchNews,
  type SearchProgress,
  type SearchResult,
  type Stage,
  stagesOf,
} from '../../../../agents/apps/packages/formats/search.ts'
import { AreError } from '../../../errors.ts'
import { compareText, idOf } from '../warehouse/component.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import type { Library } from './library.ts'
import { libraryLimits } from './limits.ts'
import { type Copy, entryOf, type Held, rank } from './ranking.ts'

type FoundNews = SearchNews & { kind: 'found' }

export interface TallyParts {
  here: string
  warehouse: Pick<Warehouse, 'versions'>
  library: Pick<Library, 'lookUp' | 'offers' | 'searchSummaries'>
}

/** Gathers a `DLAgent`'s news of one search into its answer. What is told twice counts once. */
export class Tally {
  private readonly matches = new Map<string, Held>()
  private readonly untried = new Map<string, SearchAnswer['untried'][number]>()
  private readonly withheld = new Map<string, SearchAnswer['withheld'][number]>()
  private readonly work = new Map<string, { stage: Stage; tried: number; untried: number }>()
  private readonly earlierWork: { stage: Stage; tried: number }[] = []
  private readonly visited: string[] = []
  private readonly missed: Missed[] = []
  /** The peers that gave more names than the limit, and so may have more still. */
  private readonly cut = new Set<string>()
  private hasOverflowed = false
  private timedOut = false

  constructor(
    private readonly parts: TallyParts,
    private readonly question: Question,
    private readonly limit: number,
  ) {}

  /** Returns what is worth showing meanwhile. */
  take(news: Exclude<SearchNews, { kind: 'done' }>): SearchProgress[] {
    if (news.kind === 'found') return this.add(news)
    if (news.kind === 'timed-out') {
      this.timedOut = true
      return []
    }
    // A peer that is asked a second time may have been visited the first.
    if (news.kind === 'missed' && !this.missed.some(({ peer }) => peer === news.peer))
      this.missed.push({ peer: news.peer, reason: news.reason })
    if (news.kind !== 'visited') return [news]
    this.visited.push(news.peer)
    const count = this.entriesAt(news.peer).size
    return [{ ...news, matches: Math.min(count, this.limit), more: count > this.limit }]
  }

  /**
   * A peer gives only its best names. If it holds a name that another's copy has put among the
   * results, it has to be asked again, or the version shown would depend on who holds what.
   */
  gaps(
    mayAsk: (peer: string) => boolean = () => true,
  ): { names: string[]; peers: string[] } | undefined {
    if (stagesOf(this.question).length > 0) return undefined
    const given = new Map(this.visited.map(peer => [peer, this.entriesAt(peer)]))
    const copiesOf = this.lookUp()
    const gaps = this.ranking().results.flatMap(({ name, tree }) =>
      (tree === undefined ? copiesOf(name) : [])
        .filter(
          ({ peer }) => this.cut.has(peer) && mayAsk(peer) && given.get(peer)?.has(name) === false,
        )
        .map(({ peer }) => ({ name, peer })),
    )
    if (gaps.length === 0) return undefined
    return {
      names: [...new Set(gaps.map(({ name }) => name))],
      peers: [...new Set(gaps.map(({ peer }) => peer))],
    }
  }

  /** The peers whose every visit was whole. */
  searched(): string[] {
    return this.visited.filter(it => !this.missed.some(({ peer }) => peer === it))
  }

  /** A further round's counts begin at nothing. */
  endRound(): void {
    this.earlierWork.push(...this.work.values())
    this.work.clear()
  }

  async answer(unusedWords: string[] = []): Promise<SearchAnswer> {
    const { here } = this.parts
    const untried = [...this.untried.values()].sort(
      (one, other) => compareText(idOf(one), idOf(other)) || compareText(one.peer, other.peer),
    )
    this.refuseUselessPredicate(untried)
    const { results, more } = this.ranking()
    const homeFirst = (one: string, other: string): number =>
      Number(other === here) - Number(one === here) || compareText(one, other)
    return {
      results,
      complete:
        !this.timedOut &&
        !this.hasOverflowed &&
        [this.missed, untried, unusedWords].every(gaps => gaps.length === 0),
      unusedWords,
      more: more || this.hasOverflowed,
      timedOut: this.timedOut,
      visited: this.searched().sort(homeFirst),
      missed: this.missed.sort((one, other) => homeFirst(one.peer, other.peer)),
      absent: await this.absent(results, more),
      tried: this.tried(stagesOf(this.question).at(-1)),
      untried,
      withheld: [...this.withheld.values()],
    }
  }

  private ranking(): { results: SearchResult[]; more: boolean } {
    const terms = { limit: this.limit, eachVersion: this.isAudit, copiesOf: this.lookUp() }
    const matches = [...this.matches.values()]
    if (!this.question.examples?.length) return rank(matches, terms)
    // One holder has tried each version for them all.
    const atEachHolder = matches.flatMap(match => [
      match,
      ...(match.tree === undefined ? terms.copiesOf(match.name) : [])
        .filter(({ peer, filesHash }) => filesHash === match.filesHash && peer !== match.peer)
        .map(({ peer, addedBy, addedAt }) => ({ ...match, peer, addedBy, addedAt })),
    ])
    return rank(atEachHolder, terms)
  }

  private get isAudit(): boolean {
    const stages = stagesOf(this.question)
    return stages.length > 0 && !stages.includes('trial')
  }

  private entriesAt(peer: string): Set<string> {
    const theirs = [...this.matches.values()].filter(match => match.peer === peer)
    return new Set(theirs.map(match => entryOf(match, this.isAudit)))
  }

  /** A visit brings that peer's summary up to date. Any other may be stale, and has no say. */
  private lookUp(): (name: string) => Copy[] {
    const { here, warehouse, library } = this.parts
    const holdersOf = library.lookUp()
    return name => [
      ...holdersOf(name).filter(({ peer }) => this.visited.includes(peer)),
      ...warehouse
        .versions(name)
        .filter(held => library.offers(held))
        .map(held => ({ ...held, peer: here })),
    ]
  }

  private add({ peer, matches, work, withheld }: FoundNews): SearchProgress[] {
    const fresh = matches.filter(match =>
      this.keep(
        this.matches,
        `${peer} ${idOf(match)} ${match.export} ${match.method} ${match.file}`,
        {
          ...match,
          peer,
        },
      ),
    )
    for (const held of withheld) this.keep(this.withheld, `${idOf(held)} ${held.addedBy}`, held)
    const names = new Set([
      ...matches.map(it => entryOf(it, false)),
      ...withheld.map(it => it.name),
    ])
    if (names.size > this.limit) this.cut.add(peer)
    if (!work) return []
    const { stage, tried } = work
    const undecided = work.untried.filter(held =>
      this.keep(this.untried, `${peer} ${idOf(held)}`, { ...held, peer, stage }),
    )
    const untried = (this.work.get(`${peer} ${stage}`)?.untried ?? 0) + undecided.length
    this.work.set(`${peer} ${stage}`, { stage, tried, untried })
    const working: SearchProgress = { kind: 'working', peer, stage, done: tried + untried }
    return fresh.length > 0 ? [{ kind: 'found', peer, matches: fresh }, working] : [working]
  }

  private keep<Item>(kept: Map<string, Item>, key: string, item: Item): boolean {
    if (kept.has(key)) return false
    if (kept.size < libraryLimits.keptFindings) kept.set(key, item)
    else this.hasOverflowed = true
    return kept.has(key)
  }

  private tried(stage: Stage | undefined): number {
    const atEachPeer = [...this.earlierWork, ...this.work.values()].filter(
      work => work.stage === stage,
    )
    return atEachPeer.reduce((sum, { tried }) => sum + tried, 0)
  }

  /** An audit that judged no package must not pass for one that found nothing. */
  private refuseUselessPredicate(untried: SearchAnswer['untried']): void {
    const first = untried.find(({ stage }) => stage === 'where')
    if (!first || this.tried('where') > 0) return
    throw new AreError(
      'invalid',
      `--where failed for every package that it was given, such as ${idOf(first)}. ${first.reason}`,
    )
  }

  /** A summary knows nothing of code, so only the words are put to it. */
  private async absent(results: SearchResult[], isCut: boolean): Promise<Absent[]> {
    const { words } = this.question
    if (words === undefined || this.missed.length === 0) return []
    const peers = this.missed.map(({ peer }) => peer)
    const bar = isCut ? (results.at(-1)?.score ?? 0) : 0
    const found = new Set([...this.matches.values()].map(idOf))
    return (await this.parts.library.searchSummaries(words, peers))
      .filter(match => match.score >= bar && !found.has(idOf(match)))
      .slice(0, libraryLimits.absentMatches)
      .map(({ name, version, peer }) => ({ name, version, peer }))
  }
}
