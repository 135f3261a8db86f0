// The latest searches. An address never starts one, so Back and a reload find its results here.

import type {
  Match,
  SearchAnswer,
  SearchProgress,
} from '../../../../agents/apps/packages/formats/search.ts'
import { Observable } from '../../../doors/console/web/observable.ts'
import type { Typed } from '../../../doors/console/web/parts/form.tsx'
import type { MapPeer } from '../../../doors/console/web/parts/peer-map.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { connection } from '../../../doors/console/web/peer/connection.ts'
import { counted, linesOf } from '../../../doors/console/web/wording.ts'
import { messageOf } from '../../../errors.ts'
import { typedPattern } from './typed-pattern.ts'

export type Hit = Omit<Match, 'addedBy' | 'addedAt'> & { peers: string[]; conflicts?: unknown[] }

type Stop = Pick<MapPeer, 'name' | 'tone' | 'figure' | 'note'>

export interface Search {
  typed: Typed
  isRunning: boolean
  /** Those found so far, and at last the ranked answer's. */
  hits: Hit[]
  askedAt: number
  /** What has been heard of each peer. */
  stops: Stop[]
  agents: string[]
  answer?: SearchAnswer
  error?: string
}

/** The answer has them all. */
const earlyHits = 500

const keptSearches = 5
const storageKey = 'are-searches'

/** The newest first, and only that one may be running. */
export const searches = new Observable<Search[]>(
  JSON.parse(sessionStorage.getItem(storageKey) ?? '[]'),
)

addEventListener('pagehide', () => {
  stopSearch()
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(searches.value))
  } catch {
    // They are too large to keep, and the page will offer to search again.
    sessionStorage.removeItem(storageKey)
  }
})

connection.subscribe(({ state }) => {
  if (state !== 'signed-out') return
  stopSearch()
  searches.set([])
})

export function searchFor(typed: Typed, among: Search[]): Search | undefined {
  return among.find(search => JSON.stringify(search.typed) === JSON.stringify(typed))
}

let leaving = new AbortController()

export async function startSearch(typed: Typed): Promise<void> {
  stopSearch()
  leaving = new AbortController()
  const { signal } = leaving
  const { words, where } = typed
  const { grep, ignoreCase } = typedPattern(typed.grep)
  const question = {
    ...{ words, grep, where, export: typed.export, examples: linesOf(typed.examples) },
    ignoreCase: ignoreCase || Boolean(grep && typed.ignoreCase),
    limit: typed.limit ? Number(typed.limit) : undefined,
  }
  const earlier = searchFor(typed, searches.value)
  const others = searches.value.filter(search => search !== earlier).slice(0, keptSearches - 1)
  const begun = { typed, isRunning: true, askedAt: Date.now(), hits: [], agents: [], stops: [] }
  searches.set([begun, ...others])
  try {
    const answer = await call('search', question, { signal, onProgress: take })
    change({ isRunning: false, answer, hits: answer.results })
  } catch (error) {
    if (!signal.aborted) change({ isRunning: false, error: messageOf(error) })
  }
}

export function stopSearch(): void {
  leaving.abort()
  change({ isRunning: false })
}

function change(changes: Partial<Search>): void {
  searches.set(searches.value.map((search, at) => (at === 0 ? { ...search, ...changes } : search)))
}

export function keyOf(hit: Omit<Hit, 'peers'>): string {
  return `${hit.name}@${hit.version} ${hit.filesHash} ${hit.export} ${hit.file}`
}

function take(news: SearchProgress): void {
  const { stops, agents, hits } = searches.value[0] as Search
  const heard = stopsIn(news)
  change({
    stops: [...stops.filter(({ name }) => !heard.some(stop => stop.name === name)), ...heard],
    agents: news.kind === 'sent' ? [...agents, news.agent] : agents,
    hits: news.kind === 'found' ? merged(hits, news.matches, news.peer) : hits,
  })
}

function stopsIn(news: SearchProgress): Stop[] {
  switch (news.kind) {
    case 'sent':
      return news.itinerary.map(name => ({ name, tone: 'busy', figure: '…', note: 'to visit' }))
    case 'working': {
      const note = news.stage === 'index' ? 'still indexing' : `${news.done} checked`
      return [{ name: news.peer, tone: 'busy', figure: '…', note }]
    }
    case 'visited': {
      const note = `${news.more ? 'over ' : ''}${counted(news.matches, 'match', 'matches')}`
      return [{ name: news.peer, tone: 'good', figure: '✓', note }]
    }
    case 'missed':
      return [{ name: news.peer, tone: 'warn', figure: '✗', note: 'missed' }]
    default:
      return []
  }
}

function merged(hits: Hit[], matches: Match[], peer: string): Hit[] {
  const all = new Map(hits.map(hit => [keyOf(hit), hit]))
  for (const match of matches) {
    const peers = new Set(all.get(keyOf(match))?.peers).add(peer)
    all.set(keyOf(match), { ...match, peers: [...peers] })
  }
  return [...all.values()].sort((one, other) => other.score - one.score).slice(0, earlyHits)
}
