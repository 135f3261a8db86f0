// The last search, which stays while a package's page is open.

import type {
  Match,
  SearchAnswer,
  SearchProgress,
} from '../../../../agents/apps/packages/formats/search.ts'
import { Observable } from '../../../doors/console/web/observable.ts'
import type { Typed } from '../../../doors/console/web/parts/form.tsx'
import type { MapPeer } from '../../../doors/console/web/parts/peer-map.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { counted, linesOf } from '../../../doors/console/web/wording.ts'
import { messageOf } from '../../../errors.ts'
import { typedPattern } from './typed-pattern.ts'

export type Hit = Omit<Match, 'addedBy' | 'addedAt'> & { peers: string[]; conflicts?: unknown[] }

export interface Search {
  typed: Typed
  isRunning: boolean
  /** Those found so far, and at last the ranked answer's. */
  hits: Hit[]
  stops: Map<string, Pick<MapPeer, 'tone' | 'figure' | 'note'>>
  agents: string[]
  answer?: SearchAnswer
  error?: string
}

/** The answer has them all. */
const earlyHits = 500

const blank = { typed: {}, isRunning: false, hits: [], agents: [] }

export const search = new Observable<Search>({ ...blank, stops: new Map() })

let leaving = new AbortController()

export async function startSearch(typed: Typed): Promise<void> {
  leaving.abort()
  leaving = new AbortController()
  const { signal } = leaving
  const { words, where } = typed
  const { grep, ignoreCase } = typedPattern(typed.grep)
  const question = {
    ...{ words, grep, where, export: typed.export, examples: linesOf(typed.examples) },
    ignoreCase: ignoreCase || Boolean(grep && typed.ignoreCase),
    limit: typed.limit ? Number(typed.limit) : undefined,
  }
  search.set({ ...blank, typed, isRunning: true, stops: new Map() })
  try {
    const answer = await call('search', question, { signal, onProgress: take })
    search.patch({ isRunning: false, answer, hits: answer.results })
  } catch (error) {
    if (!signal.aborted) search.patch({ isRunning: false, error: messageOf(error) })
  }
}

export function stopSearch(): void {
  leaving.abort()
  search.patch({ isRunning: false })
}

export function keyOf(hit: Omit<Hit, 'peers'>): string {
  return `${hit.name}@${hit.version} ${hit.filesHash} ${hit.export} ${hit.file}`
}

function take(news: SearchProgress): void {
  const { stops, agents, hits } = search.value
  if (news.kind === 'sent') {
    for (const peer of news.itinerary)
      stops.set(peer, { tone: 'busy', figure: '…', note: 'to visit' })
  } else if (news.kind === 'working') {
    const note = news.stage === 'index' ? 'still indexing' : `${news.done} checked`
    stops.set(news.peer, { tone: 'busy', figure: '…', note })
  } else if (news.kind === 'visited') {
    const note = `${news.more ? 'over ' : ''}${counted(news.matches, 'match', 'matches')}`
    stops.set(news.peer, { tone: 'good', figure: '✓', note })
  } else if (news.kind === 'missed')
    stops.set(news.peer, { tone: 'warn', figure: '✗', note: 'missed' })
  search.patch({
    agents: news.kind === 'sent' ? [...agents, news.agent] : agents,
    hits: news.kind === 'found' ? merged(hits, news.matches, news.peer) : hits,
  })
}

function merged(hits: Hit[], matches: Match[], peer: string): Hit[] {
  const all = new Map(hits.map(hit => [keyOf(hit), hit]))
  for (const match of matches) {
    const peers = new Set(all.get(keyOf(match))?.peers).add(peer)
    all.set(keyOf(match), { ...match, peers: [...peers] })
  }
  return [...all.values()].sort((one, other) => other.score - one.score).slice(0, earlyHits)
}
