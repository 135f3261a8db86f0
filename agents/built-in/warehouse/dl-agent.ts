import { type Message, RootAgent } from 'are-agents/agent'
import valid from 'semver/functions/valid.js'
import type { Match, Missed, Query, SearchNews } from '../../formats/search.ts'
import { type Finding, type Mission, patienceMs } from './cr-agent.ts'
import { isQuery } from './query.ts'
import { type Held, merge, resultsOf } from './ranking.ts'

interface Search {
  request: Message
  query: Query
  remaining: string[]
  visited: string[]
  missed: Missed[]
  held: Held[]
  /** The `CRAgent`s sent so far. A silent one may wake up again, and its findings still count. */
  agents: string[]
  /** The peer that was next when an agent last fell silent. */
  suspect?: string
  silenceTimer: number
  deadlineTimer: number
}

/** Longer than a `CRAgent` waits for anything, so that it can name a slow peer itself. */
const silenceMs = patienceMs + 1500
const defaultTimeoutMs = 30_000
const longestTimeoutMs = 3_600_000
const mostSearches = 100

/** The directory library agent, one at each peer. It sees each search of its user to an answer. */
export class DLAgent extends RootAgent<{ searches: Map<string, Search>; count: number }> {
  start(): void {
    this.state = { searches: new Map(), count: 0 }
  }

  onMessage(message: Message): void {
    const id = message.conversationId ?? ''
    const search = this.state.searches.get(id)
    if (search?.agents.includes(message.sender)) this.note(id, search, Object(message.content))
    else if (message.performative === 'request') this.begin(message)
  }

  /** The agent went down with a peer, or is cut off: a new one covers the rest. */
  silence(id: string): void {
    const search = this.state.searches.get(id)
    const [next] = search?.remaining ?? []
    if (!search || next === undefined) return
    if (search.suspect === next)
      this.miss(search, next, 'Two search agents fell silent on the way there.')
    search.suspect = next
    this.dispatch(id, search)
  }

  deadline(id: string): void {
    const search = this.state.searches.get(id)
    if (!search) return
    for (const peer of search.remaining) this.miss(search, peer, 'The time for the search ran out.')
    this.goOn(id, search)
  }

  private begin(request: Message): void {
    const { content } = request
    const refuse = (reason: string): void =>
      this.reply(request, { performative: 'refuse', content: { reason } })
    if (request.level !== 'owner')
      refuse(`${this.name} searches for its owner only. Ask your own peer's.`)
    else if (!isQuery(content)) refuse(`${this.name} takes a request of the form {words, limit}.`)
    else if (this.state.searches.size >= mostSearches) {
      refuse(`${mostSearches} searches are under way already. Try again in a moment.`)
    } else this.open(request, content)
  }

  private open(request: Message, { words, limit, ...rest }: Query): void {
    const id = `search-${++this.state.count}`
    const timeoutMs = Math.min(Number(Object(rest).timeoutMs) || defaultTimeoutMs, longestTimeoutMs)
    const others = this.peers({ all: true }).filter(peer => peer.name !== this.here.name)
    const search: Search = {
      request,
      query: { words, limit },
      remaining: [this.here.name, ...others.map(peer => peer.name)],
      visited: [],
      missed: [],
      held: [],
      agents: [],
      silenceTimer: 0,
      deadlineTimer: this.after(timeoutMs, 'deadline', id),
    }
    this.state.searches.set(id, search)
    this.dispatch(id, search)
  }

  private dispatch(id: string, search: Search): void {
    const reachable = this.peers().map(peer => peer.name)
    for (const peer of search.remaining) {
      if (!reachable.includes(peer)) this.miss(search, peer, `${peer} is not connected.`)
    }
    const itinerary = search.remaining
    if (itinerary.length > 0) {
      const mission: Mission = { query: search.query, itinerary, librarian: this.name, search: id }
      const agent = this.spawn('CRAgent', mission)
      search.agents.push(agent)
      this.tell(search, { kind: 'sent', agent, itinerary })
    }
    this.goOn(id, search)
  }

  private note(id: string, search: Search, finding: Finding): void {
    const { peer } = finding
    if (!search.remaining.includes(peer)) return
    if (!('matches' in finding)) this.miss(search, peer, String(finding.reason))
    else if (!Array.isArray(finding.matches) || !finding.matches.every(isMatch)) {
      this.miss(search, peer, 'Its answer was malformed.')
    } else {
      search.remaining = search.remaining.filter(other => other !== peer)
      search.visited.push(peer)
      search.held = merge(search.held, peer, finding.matches, search.query.limit)
      const matches = new Set(finding.matches.map(match => match.name)).size
      this.tell(search, { kind: 'visited', peer, matches })
    }
    this.goOn(id, search)
  }

  private miss(search: Search, peer: string, reason: string): void {
    search.remaining = search.remaining.filter(other => other !== peer)
    search.missed.push({ peer, reason })
    this.tell(search, { kind: 'missed', peer, reason })
  }

  private goOn(id: string, search: Search): void {
    if (search.silenceTimer > 0) this.cancel(search.silenceTimer)
    if (search.remaining.length > 0) {
      search.silenceTimer = this.after(silenceMs, 'silence', id)
      return
    }
    const { visited, missed } = search
    this.tell(search, { kind: 'done', results: resultsOf(search.held), visited, missed })
    this.cancel(search.deadlineTimer)
    this.state.searches.delete(id)
  }

  private tell(search: Search, content: SearchNews): void {
    this.reply(search.request, { performative: 'inform', content })
  }
}

/** Findings come from other people's machines. */
function isMatch(value: unknown): value is Match {
  const { name, version, description, score } = Object(value)
  const hasTexts = typeof name === 'string' && typeof description === 'string'
  return hasTexts && valid(version) !== null && Number.isFinite(score)
}
