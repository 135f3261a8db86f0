// A `DLAgent`'s conversation with whoever asked it: it plans the routes, and passes on their news.

import type { ConversationId, Message, Outcome, Talk } from 'are-agents/agent'
import { respondent } from 'are-agents/agent'
import { whyLevel } from '../../../formats/levels.ts'
import {
  type Question,
  type SearchNews,
  type SearchRequest,
  searchLimits,
  stagesOf,
} from '../formats/search.ts'
import type { DLAgent } from './dl-agent.ts'
import { defaultAgents, type Load, planItineraries } from './itinerary.ts'
import { absence, type RouteSignals, type Routing, route, type Share } from './route.ts'

interface Progress {
  question: Question
  shares?: SearchRequest['shares']
  timeoutMs: number
  routes: ConversationId<Routing>[]
  /** The request had no `conversationId`, so a `cancel` without one means it. */
  isNameless: boolean
}

interface Searching {
  agent: DLAgent
  states: { searching: Progress; closing: Progress }
  signals: RouteSignals & { routeEnded: Outcome<undefined>; cancelledBy: string }
}

type Search = Talk<Searching, Progress>

export const search = respondent<Searching>({
  start: {
    request: answer,
    cancel(talk, { sender, conversationId }): void {
      if (conversationId === undefined) talk.signal(search, 'cancelledBy', sender)
    },
  },
  states: {
    searching: {
      on: { cancel: callOff },
      failed: callOff,
      timeout(search) {
        tell(search, { kind: 'timed-out' })
        abandon(search, 'The time for the search ran out.')
      },
      signals: {
        branch,
        cancelledBy(search, sender) {
          if (search.data.isNameless && search.partner === sender) callOff(search)
        },
      },
    },
    // The routes name the peers that they miss, and end, within the turn that enters this state.
    closing: {},
  },
  always: {
    signals: {
      news: tell,
      routeEnded(search, { id }) {
        search.data.routes = search.data.routes.filter(other => other !== id)
        if (search.data.routes.length === 0) finish(search)
      },
    },
  },
})

async function answer(talk: Talk<Searching>, request: Message): Promise<void> {
  const { agent } = talk
  const content: SearchRequest & { holders?: unknown } = Object(request.content)
  const refuse = (reason: string): void =>
    talk.reply({ performative: 'refuse', content: { reason } })
  if (request.loweredBy !== undefined)
    return refuse(
      `${agent.name} answers its owner only, and ${whyLevel(request.sender, request, agent.here.name)}.`,
    )
  if (request.level !== 'owner')
    return refuse(`${agent.name} answers its owner only. Ask your own peer's.`)
  if (typeof content.holders === 'string') {
    const holders = await agent.use('directory').holders(content.holders)
    return talk.reply({ performative: 'inform', content: holders })
  }
  if (!isSearch(content)) {
    return refuse(
      `${agent.name} takes {holders: name}, or a search with any of {words, examples, grep, export, where}.`,
    )
  }
  if (agent.underWay.size >= searchLimits.searches)
    return refuse(`${searchLimits.searches} searches are under way already. Try again in a moment.`)
  await begin(talk, content, request.conversationId === undefined)
}

async function begin(
  talk: Talk<Searching>,
  request: SearchRequest,
  isNameless: boolean,
): Promise<void> {
  const {
    limit = searchLimits.ranked,
    timeoutMs: askedMs,
    agents,
    peers,
    shares,
    ...question
  } = request
  const isHeavy = stagesOf(question).length > 0
  const usualMs = isHeavy ? searchLimits.timeoutMs : searchLimits.wordsTimeoutMs
  const timeoutMs = Math.min(askedMs ?? usualMs, searchLimits.longestTimeoutMs)
  const data: Progress = { question, shares, timeoutMs, routes: [], isNameless }
  const search = Object.assign(talk, { data })

  const all = await loadsOf(search, peers)
  const loads = all.filter(load => !load.guest)
  const count = Math.min(agents ?? defaultAgents(loads.length, isHeavy), searchLimits.agents)
  for (const remaining of planItineraries(loads, talk.agent.here.name, Math.ceil(count)))
    branch(search, { remaining, limit, isPatient: false })
  // An agent that has been at a guest's peer is a guest wherever it goes next.
  for (const { peer } of all.filter(load => load.guest))
    branch(search, { remaining: [peer], limit, isPatient: false })
  if (data.routes.length === 0) return finish(search)
  talk.agent.underWay.set(talk.id, undefined)
  talk.enter('searching', data, { timeoutMs })
}

/** Of the wanted peers that are connected. The others are missed at once. */
async function loadsOf(search: Search, wanted: string[] | undefined): Promise<Load[]> {
  const { agent } = search
  const summaries = await agent.use('directory').summaries()
  const sizes = new Map(summaries.map(({ peer, packages }) => [peer, packages]))
  sizes.set(agent.here.name, await agent.use('warehouse').count())
  const loads: Load[] = []
  for (const { name, reachable, guest } of agent.peers({ all: true })) {
    if (wanted && !wanted.includes(name)) continue
    if (reachable) loads.push({ peer: name, packages: sizes.get(name) ?? 0, guest })
    else tell(search, { kind: 'missed', peer: name, reason: absence(name) })
  }
  return loads
}

function branch(search: Search, share: Share): void {
  const { question, timeoutMs, routes } = search.data
  const own = Object.entries(search.data.shares ?? {}).filter(([peer]) =>
    share.remaining.includes(peer),
  )
  const shares = Object.fromEntries(own)
  const input = { ...share, question, shares, timeoutMs, search: search.id }
  routes.push(search.converse(route, { to: [], input, onEnd: 'routeEnded' }))
}

function callOff(search: Search): void {
  abandon(search, 'The search was called off.')
}

function abandon(search: Search, reason: string): void {
  for (const id of search.data.routes) search.signal(id, 'abandon', reason)
  search.enter('closing', search.data)
}

function finish(search: Search): void {
  tell(search, { kind: 'done' })
  search.agent.underWay.delete(search.id)
  search.end()
}

function tell(search: Search, content: SearchNews): void {
  search.send({ performative: 'inform', content })
}

function isSearch(request: SearchRequest): boolean {
  const { words, limit = 1, timeoutMs = 1, agents = 1, peers = [] } = request
  const hasQuestion = typeof words === 'string' || stagesOf(request).length > 0
  const isPositive = (value: unknown): boolean => typeof value === 'number' && value > 0
  return hasQuestion && [limit, timeoutMs, agents].every(isPositive) && Array.isArray(peers)
}
