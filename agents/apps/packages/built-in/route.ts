// CRDL: a `DLAgent`'s conversation with the `CRAgent`s that it sends along one itinerary.
import type { ConversationId, Talk } from 'are-agents/agent'
import { initiator } from 'are-agents/agent'
import {
  type Found,
  type Question,
  type SearchNews,
  type SearchRequest,
  searchLimits,
  stagesOf,
} from '../formats/search.ts'
import type { DLAgent } from './dl-agent.ts'
import { type Finding, findings, type Mission, patienceMsFor } from './mission.ts'

export interface Share {
  remaining: string[]
  limit: number
  /** It has one slow peer, and waits for that as long as the search lasts and the link holds. */
  isPatient: boolean
}

/** What a route tells its search. */
export interface RouteSignals {
  news: SearchNews
  branch: Share
}

interface Plan extends Share {
  /** Both are absent in a survey, which only refreshes a summary. */
  search?: ConversationId<{ signals: RouteSignals }>
  question?: Question
  shares?: SearchRequest['shares']
  timeoutMs: number
}

interface Progress extends Plan {
  silentMs: number
  /** It began with several peers. */
  isShared?: boolean
  /** The peer that was next when an agent last fell silent. */
  suspect?: string
}

export interface Routing {
  agent: DLAgent
  input: Plan
  states: { listening: Progress }
  signals: { abandon: string }
}

type Route = Talk<Routing, Progress>

/** Silence must outlast a `CRAgent`'s patience by this, so that it can name a slow peer itself. */
const marginMs = 1500
/** How often a silent agent's peer is checked for a lost connection, which ends the wait. */
const lookMs = 2000

/** Its partners are the agents sent so far. A silent one may wake up, and its findings still count. */
export const route = initiator<Routing>({
  protocol: findings,
  async start(talk, plan) {
    const route = Object.assign(talk as Talk<Routing>, {
      data: { ...plan, silentMs: 0, isShared: plan.remaining.length > 1 },
    })
    await dispatch(route)
    listen(route)
  },
  states: {
    listening: {
      timeoutMs: lookMs,
      on: { inform: (route, { content }) => note(route, Object(content)) },
      // An agent that was called off had ended already.
      failed() {},
      timeout: look,
      signals: {
        abandon(route, reason) {
          for (const peer of route.data.remaining) settle(route, peer, reason)
          listen(route)
        },
      },
    },
  },
})

async function dispatch(route: Route): Promise<void> {
  const { agent, data } = route
  const reachable = agent.peers().map(peer => peer.name)
  for (const peer of data.remaining) {
    if (!reachable.includes(peer)) settle(route, peer, absence(peer))
  }
  if (data.remaining.length === 0) return
  const summaries = await agent.use('directory').summaries()
  const digests = new Map(summaries.map(({ peer, digest }) => [peer, digest]))
  const mission: Mission = {
    ...(data.question && { question: data.question }),
    limit: data.limit,
    itinerary: data.remaining.map(peer => ({
      peer,
      digest: digests.get(peer) ?? '',
      share: data.shares?.[peer],
    })),
    timeoutMs: data.timeoutMs,
    patienceMs: patienceMsOf(route),
    librarian: agent.name,
    search: route.id,
  }
  const child = agent.spawn('CRAgent', mission)
  route.admit(child)
  tell(route, { kind: 'sent', agent: child, itinerary: data.remaining })
}

async function note(route: Route, { peer, summary, found, end }: Finding): Promise<void> {
  if (!route.data.remaining.includes(peer)) return
  if (summary) await route.agent.record(peer, summary)
  if (found) await pass(route, peer, found)
  if (end?.distrusted && route.data.isShared)
    handOver(route, peer, { limit: route.data.limit, isPatient: false })
  else if (end?.unheard && mayWaitLonger(route.data)) waitApart(route, peer)
  else if (end) settle(route, peer, end.reason)
  if (route.data.remaining.length === 0) route.drop()
  listen(route)
}

async function pass(route: Route, peer: string, found: Found): Promise<void> {
  const screened = await route.agent
    .use('directory')
    .screen(found, peer)
    .catch(() => undefined)
  if (!screened) return settle(route, peer, 'Its answer was malformed.')
  tell(route, { kind: 'found', peer, ...screened })
  // Withheld packages may have taken the places of others in that peer's list of its best.
  const { limit } = route.data
  const isFull = new Set(found.matches.map(match => match.name)).size >= limit
  const deepest = searchLimits.namesPerPeer
  if (!found.work && screened.withheld.length > 0 && isFull && limit < deepest) {
    handOver(route, peer, { limit: deepest, isPatient: false })
  }
}

/** If the agent went down with a peer, or is cut off, a new one covers the rest. */
async function look(route: Route): Promise<void> {
  const { data } = route
  const [next = ''] = data.remaining
  const silentMs = data.silentMs + lookMs * slackOf(route)
  const isConnected = route.agent.peers().some(peer => peer.name === next)
  if (isConnected && silentMs <= patienceMsOf(route) + marginMs) return listen(route, silentMs)
  if (isConnected && mayWaitLonger(data)) waitApart(route, next)
  else if (data.suspect === next)
    settle(route, next, 'Two search agents fell silent on the way there.')
  data.suspect = next
  await dispatch(route)
  listen(route)
}

/** Waits for the next finding, or ends if no peer remains. */
function listen(route: Route, silentMs = 0): void {
  if (route.data.remaining.length > 0) {
    route.enter('listening', { ...route.data, silentMs }, { timeoutMs: lookMs * slackOf(route) })
    return
  }
  // One that was taken for lost may still be at the same work.
  route.send({ performative: 'cancel', expiresInMs: route.data.timeoutMs })
  route.end()
}

/** A slow peer gets an agent of its own, so that it is not missed and holds up no other. */
function waitApart(route: Route, peer: string): void {
  handOver(route, peer, { limit: route.data.limit, isPatient: true })
}

function handOver(route: Route, peer: string, terms: Omit<Share, 'remaining'>): void {
  const { data } = route
  data.remaining = data.remaining.filter(other => other !== peer)
  if (data.search) route.signal(data.search, 'branch', { ...terms, remaining: [peer] })
}

/** With a reason, the peer is missed. */
function settle(route: Route, peer: string, reason?: string): void {
  const { data } = route
  if (!data.remaining.includes(peer)) return
  data.remaining = data.remaining.filter(other => other !== peer)
  if (reason === undefined) tell(route, { kind: 'visited', peer })
  else tell(route, { kind: 'missed', peer, reason: String(reason) })
}

function tell(route: Route, news: SearchNews): void {
  if (route.data.search) route.signal(route.data.search, 'news', news)
}

function patienceMsOf(route: Route): number {
  const { question, timeoutMs, isPatient } = route.data
  return isPatient ? timeoutMs : Math.max(patienceMsFor(question), patienceMsFor() * slackOf(route))
}

/** Findings from many peers queue up at home. Taking that for silence would only add to the queue. */
function slackOf({ agent }: Route): number {
  return Math.min(Math.ceil(agent.peers().length / 16), 4)
}

/** Only words have so little patience that a busy machine outlasts it. */
function mayWaitLonger({ question, isPatient }: Plan): boolean {
  return !isPatient && question !== undefined && stagesOf(question).length === 0
}

export function absence(peer: string): string {
  return `${peer} is not connected.`
}
