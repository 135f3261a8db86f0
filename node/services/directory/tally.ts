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
} from '../../../agents/formats/search.ts'
import { AreError } from '../../errors.ts'
import { compareText, idOf } from '../warehouse/component.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import type { Library } from './library.ts'
import { libraryLimits } from './limits.ts'
import { type Held, rank } from './ranking.ts'

type FoundNews = SearchNews & { kind: 'found' }

export interface TallyParts {
  here: string
  warehouse: Warehouse
  library: Library
}

/** Gathers a `DLAgent`'s news of one search into its answer. What is told twice counts once. */
export class Tally {
  private readonly matches = new Map<string, Held>()
  private readonly untried = new Map<string, SearchAnswer['untried'][number]>()
  private readonly withheld = new Map<string, SearchAnswer['withheld'][number]>()
  private readonly work = new Map<string, { stage: Stage; tried: number; untried: number }>()
  private readonly visited: string[] = []
  private readonly missed: Missed[] = []
  private hasOverflowed = false
  private timedOut = false

  constructor(
    private readonly parts: TallyParts,
    private readonly question: Question,
  ) {}

  /** Returns what is worth showing meanwhile. */
  take(news: Exclude<SearchNews, { kind: 'done' }>): SearchProgress[] {
    if (news.kind === 'found') return this.add(news)
    if (news.kind === 'timed-out') {
      this.timedOut = true
      return []
    }
    if (news.kind === 'missed') this.missed.push({ peer: news.peer, reason: news.reason })
    if (news.kind !== 'visited') return [news]
    this.visited.push(news.peer)
    const theirs = [...this.matches.values()].filter(({ peer }) => peer === news.peer)
    return [{ ...news, matches: new Set(theirs.map(({ name }) => name)).size }]
  }

  async answer(limit: number): Promise<SearchAnswer> {
    const { here, warehouse, library } = this.parts
    const stages = stagesOf(this.question)
    const untried = [...this.untried.values()].sort(
      (one, other) => compareText(idOf(one), idOf(other)) || compareText(one.peer, other.peer),
    )
    this.refuseUselessPredicate(untried)
    const holdersOf = library.lookUp()
    // A visit brings that peer's summary up to date, so only an absent peer's can be stale.
    const { results, more } = rank([...this.matches.values()], {
      limit,
      eachVersion: stages.length > 0 && !stages.includes('trial'),
      copiesOf: name => [
        ...holdersOf(name),
        ...warehouse
          .versions(name)
          .filter(({ addedBy }) => library.isAllowed(name, addedBy))
          .map(held => ({ ...held, peer: here })),
      ],
    })
    const homeFirst = (one: string, other: string): number =>
      Number(other === here) - Number(one === here) || compareText(one, other)
    return {
      results,
      more: more || this.hasOverflowed,
      timedOut: this.timedOut,
      visited: this.visited.sort(homeFirst),
      missed: this.missed.sort((one, other) => homeFirst(one.peer, other.peer)),
      absent: await this.absent(results, more),
      tried: this.tried(stages.at(-1)),
      untried,
      withheld: [...this.withheld.values()],
    }
  }

  private add({ peer, matches, work, withheld }: FoundNews): SearchProgress[] {
    const fresh = matches.filter(match =>
      this.keep(this.matches, `${peer} ${idOf(match)} ${match.export}`, { ...match, peer }),
    )
    for (const held of withheld) this.keep(this.withheld, `${idOf(held)} ${held.addedBy}`, held)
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
    const atEachPeer = [...this.work.values()].filter(work => work.stage === stage)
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
