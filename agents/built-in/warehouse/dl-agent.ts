import { type Message, RootAgent, type SummaryUpdate } from 'are-agents/agent'
import { homeOf } from '../../formats/names.ts'
import {
  type Found,
  type Question,
  type SearchNews,
  type SearchRequest,
  searchLimits,
  stagesOf,
} from '../../formats/search.ts'
import { defaultAgents, type Load, planItineraries } from './itinerary.ts'
import { changeNotice, type Finding, type Mission, patienceMsFor } from './mission.ts'

/** One agent's share of a search. */
interface Route {
  remaining: string[]
  /** The `CRAgent`s sent so far. A silent one may wake up again, and its findings still count. */
  agents: string[]
  limit: number
  /** It has one slow peer, and waits for that as long as the search lasts and the link holds. */
  isPatient: boolean
  /** The peer that was next when an agent last fell silent. */
  suspect?: string
  silenceTimer: number
}

interface Silence {
  id: string
  /** The route's place in that search. */
  at: number
  lastedMs: number
}

interface Search {
  id: string
  /** Both are absent in a survey, which only refreshes the summaries. */
  request?: Message
  question?: Question
  routes: Route[]
  timeoutMs: number
  deadlineTimer: number
}

/** Asks who holds the package with that name. */
interface Lookup {
  holders?: string
}

/** Silence must outlast a `CRAgent`'s patience by this, so that it can name a slow peer itself. */
const marginMs = 1500
/** How often a silent agent's peer is checked for a lost connection, which ends the wait. */
const lookMs = 2000

/**
 * The directory library agent, one at each peer. It keeps the summary of who holds what, and sees
 * each search of its user to an end. Findings pass through it, so a large answer burdens no other.
 */
export class DLAgent extends RootAgent<{ searches: Map<string, Search>; count: number }> {
  start(): void {
    this.state = { searches: new Map(), count: 0 }
  }

  async onMessage(message: Message): Promise<void> {
    const { performative, sender, protocol, conversationId = '' } = message
    const content = Object(message.content)
    const search = this.state.searches.get(conversationId)
    const route = search?.routes.find(({ agents }) => agents.includes(sender))
    if (search && route) await this.note(search, route, sender, content)
    else if (performative === 'request') await this.answer(message, content)
    else if (performative === 'cancel') this.callOff(message)
    else if (protocol === changeNotice && sender === `CLAgent@${homeOf(sender)}`)
      await this.heed(homeOf(sender), content)
  }

  /** The agent went down with a peer, or is cut off: a new one covers the rest. */
  async silence({ id, at, lastedMs }: Silence): Promise<void> {
    const search = this.state.searches.get(id)
    const route = search?.routes[at]
    const next = route?.remaining[0]
    if (!search || !route || next === undefined) return
    const isConnected = this.peers().some(peer => peer.name === next)
    if (isConnected && lastedMs <= patienceMsOf(search, route) + marginMs)
      return this.listen(search, route, lastedMs)
    if (isConnected && mayWaitLonger(search, route)) await this.waitApart(search, route, next)
    else if (route.suspect === next)
      this.settle(search, route, next, 'Two search agents fell silent on the way there.')
    route.suspect = next
    await this.dispatch(search, route)
    if (route.remaining.length === 0) this.recall(search, route.agents)
    this.closeIfDone(search)
  }

  deadline(id: string): void {
    const search = this.state.searches.get(id)
    if (!search) return
    this.tell(search, { kind: 'timed-out' })
    this.abandon(search, 'The time for the search ran out.')
  }

  private async answer(request: Message, content: SearchRequest & Lookup): Promise<void> {
    const refuse = (reason: string): void =>
      this.reply(request, { performative: 'refuse', content: { reason } })
    if (request.level !== 'owner')
      return refuse(`${this.name} answers its owner only. Ask your own peer's.`)
    if (typeof content.holders === 'string') {
      const holders = await this.use('directory').holders(content.holders)
      return this.reply(request, { performative: 'inform', content: holders })
    }
    if (!isSearch(content)) {
      return refuse(
        `${this.name} takes {holders: name}, or a search with any of {words, examples, grep, export, where}.`,
      )
    }
    if (this.state.searches.size >= searchLimits.searches)
      return refuse(
        `${searchLimits.searches} searches are under way already. Try again in a moment.`,
      )
    await this.begin(request, content)
  }

  private async begin(request: Message, content: SearchRequest): Promise<void> {
    const { limit = searchLimits.ranked, timeoutMs, agents, peers, ...question } = content
    const isHeavy = stagesOf(question).length > 0
    const usualMs = isHeavy ? searchLimits.timeoutMs : searchLimits.wordsTimeoutMs
    const search = this.open(Math.min(timeoutMs ?? usualMs, searchLimits.longestTimeoutMs))
    search.request = { ...request, content: undefined }
    search.question = question

    const summaries = await this.use('directory').summaries()
    const sizes = new Map(summaries.map(({ peer, packages }) => [peer, packages]))
    sizes.set(this.here.name, await this.use('warehouse').count())
    const loads: Load[] = []
    for (const { name, reachable } of this.peers({ all: true })) {
      if (peers && !peers.includes(name)) continue
      if (reachable) loads.push({ peer: name, packages: sizes.get(name) ?? 0 })
      else this.tell(search, { kind: 'missed', peer: name, reason: absence(name) })
    }
    const count = Math.min(agents ?? defaultAgents(loads.length, isHeavy), searchLimits.agents)
    for (const itinerary of planItineraries(loads, this.here.name, Math.ceil(count)))
      await this.branch(search, itinerary, limit)
    this.closeIfDone(search)
  }

  /** A notice tells only the last change. If earlier ones were missed, an agent goes to look. */
  private async heed(peer: string, update: SummaryUpdate): Promise<void> {
    if (await this.record(peer, update)) return
    const { searches } = this.state
    const isOnItsWay = [...searches.values()].some(
      ({ question, routes }) => !question && routes[0]?.remaining.includes(peer),
    )
    if (isOnItsWay || searches.size >= searchLimits.searches / 2) return
    const survey = this.open(searchLimits.wordsTimeoutMs)
    await this.branch(survey, [peer], 0)
    this.closeIfDone(survey)
  }

  /** Returns false if there is more to learn from that peer. */
  private async record(peer: string, update: SummaryUpdate): Promise<boolean> {
    const directory = this.use('directory')
    try {
      const isComplete = await directory.completes(peer, update)
      await directory.record(peer, update)
      return isComplete
    } catch (error) {
      this.log(`The summary of ${peer} was ignored.`, error)
      return true
    }
  }

  private open(timeoutMs: number): Search {
    const id = `search-${++this.state.count}`
    const deadlineTimer = this.after(timeoutMs, 'deadline', id)
    const search: Search = { id, routes: [], timeoutMs, deadlineTimer }
    this.state.searches.set(id, search)
    return search
  }

  private branch(search: Search, peers: string[], limit: number, isPatient = false): Promise<void> {
    const route: Route = { remaining: peers, agents: [], limit, isPatient, silenceTimer: 0 }
    search.routes.push(route)
    return this.dispatch(search, route)
  }

  /** A slow peer gets an agent of its own, so that it is not missed and holds up no other. */
  private waitApart(search: Search, route: Route, peer: string): Promise<void> {
    route.remaining = route.remaining.filter(other => other !== peer)
    return this.branch(search, [peer], route.limit, true)
  }

  private async dispatch(search: Search, route: Route): Promise<void> {
    const reachable = this.peers().map(peer => peer.name)
    for (const peer of route.remaining) {
      if (!reachable.includes(peer)) this.settle(search, route, peer, absence(peer))
    }
    if (route.remaining.length > 0) {
      const summaries = await this.use('directory').summaries()
      const digests = new Map(summaries.map(({ peer, digest }) => [peer, digest]))
      const mission: Mission = {
        ...(search.question && { question: search.question }),
        limit: route.limit,
        itinerary: route.remaining.map(peer => ({ peer, digest: digests.get(peer) ?? '' })),
        timeoutMs: search.timeoutMs,
        patienceMs: patienceMsOf(search, route),
        librarian: this.name,
        search: search.id,
      }
      const agent = this.spawn('CRAgent', mission)
      route.agents.push(agent)
      this.tell(search, { kind: 'sent', agent, itinerary: route.remaining })
    }
    this.listen(search, route)
  }

  private async note(
    search: Search,
    route: Route,
    sender: string,
    finding: Finding,
  ): Promise<void> {
    const { peer, summary, found, end } = finding
    if (!route.remaining.includes(peer)) return
    if (summary) await this.record(peer, summary)
    if (found) await this.pass(search, route, peer, found)
    if (end?.unheard && mayWaitLonger(search, route)) await this.waitApart(search, route, peer)
    else if (end) this.settle(search, route, peer, end.reason)
    // One that was taken for lost may still be at the same work.
    if (route.remaining.length === 0)
      this.recall(
        search,
        route.agents.filter(agent => agent !== sender),
      )
    this.listen(search, route)
    this.closeIfDone(search)
  }

  private async pass(search: Search, route: Route, peer: string, found: Found): Promise<void> {
    const screened = await this.use('directory')
      .screen(found)
      .catch(() => undefined)
    if (!screened) return this.settle(search, route, peer, 'Its answer was malformed.')
    this.tell(search, { kind: 'found', peer, ...screened })
    // Withheld packages may have taken the places of others in that peer's list of its best.
    const isFull = new Set(found.matches.map(match => match.name)).size >= route.limit
    const deepest = searchLimits.namesPerPeer
    if (!found.work && screened.withheld.length > 0 && isFull && route.limit < deepest) {
      route.remaining = route.remaining.filter(other => other !== peer)
      await this.branch(search, [peer], deepest)
    }
  }

  /** With a reason, the peer is missed. */
  private settle(search: Search, route: Route, peer: string, reason?: string): void {
    if (!route.remaining.includes(peer)) return
    route.remaining = route.remaining.filter(other => other !== peer)
    if (reason === undefined) this.tell(search, { kind: 'visited', peer })
    else this.tell(search, { kind: 'missed', peer, reason: String(reason) })
  }

  private listen(search: Search, route: Route, silentMs = 0): void {
    if (route.silenceTimer > 0) this.cancel(route.silenceTimer)
    const at = search.routes.indexOf(route)
    const silence: Silence = { id: search.id, at, lastedMs: silentMs + lookMs }
    route.silenceTimer = route.remaining.length > 0 ? this.after(lookMs, 'silence', silence) : 0
  }

  private callOff({ sender, conversationId }: Message): void {
    for (const search of this.state.searches.values()) {
      const { request } = search
      if (request?.sender === sender && request.conversationId === conversationId)
        this.abandon(search, 'The search was called off.')
    }
  }

  private abandon(search: Search, reason: string): void {
    for (const route of search.routes.filter(({ remaining }) => remaining.length > 0)) {
      this.recall(search, route.agents)
      for (const peer of route.remaining) this.settle(search, route, peer, reason)
      this.listen(search, route)
    }
    this.closeIfDone(search)
  }

  private recall({ timeoutMs }: Search, agents: string[]): void {
    for (const agent of agents) this.send(agent, { performative: 'cancel', expiresInMs: timeoutMs })
  }

  private closeIfDone(search: Search): void {
    if (search.routes.some(route => route.remaining.length > 0)) return
    this.tell(search, { kind: 'done' })
    this.cancel(search.deadlineTimer)
    this.state.searches.delete(search.id)
  }

  private tell({ request }: Search, content: SearchNews): void {
    if (request) this.reply(request, { performative: 'inform', content })
  }
}

function patienceMsOf({ question, timeoutMs }: Search, { isPatient }: Route): number {
  return isPatient ? timeoutMs : patienceMsFor(question)
}

/** Only words have so little patience that a busy machine outlasts it. */
function mayWaitLonger({ question }: Search, { isPatient }: Route): boolean {
  return !isPatient && question !== undefined && stagesOf(question).length === 0
}

function absence(peer: string): string {
  return `${peer} is not connected.`
}

function isSearch(request: SearchRequest): boolean {
  const { words, limit = 1, timeoutMs = 1, agents = 1, peers = [] } = request
  const hasQuestion = typeof words === 'string' || stagesOf(request).length > 0
  const isPositive = (value: unknown): boolean => typeof value === 'number' && value > 0
  return hasQuestion && [limit, timeoutMs, agents].every(isPositive) && Array.isArray(peers)
}
