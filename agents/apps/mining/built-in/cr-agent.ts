import {
  type Outcome,
  type PackageVersion,
  RootAgent,
  respondent,
  type Talk,
} from 'are-agents/agent'
import type { Example } from '../../packages/formats/example.ts'
import type { Match, Missed } from '../../packages/formats/search.ts'
import { meaningLimits, type Provider } from '../formats/domains.ts'
import { type MiningNews, miningLimits } from '../formats/mining.ts'
import { type Searched, searching } from './crdl.ts'
import { isFrom, neighbour, refusal, trustedPeers } from './senders.ts'

/** What the TAAgent wants found. */
export interface Wanted {
  searches: ({ words: string } | { examples: Example[] })[]
  /** Packages that it knows of, and needs a version of. */
  names: string[]
  isTraced: boolean
}

export interface Retrieval {
  /** For each search, best first. */
  hits: Provider[][]
  /** The newest version within reach, of each of those and of the names. */
  held: PackageVersion[]
  missed: Missed[]
}

const searchesAtOnce = 6

interface Progress extends Wanted {
  /** The places of the searches that have not begun. */
  waiting: number[]
  /** The CRDL conversations that are open. */
  running: (typeof searching.id)[]
  done: Searched[]
  repeated: number[]
}

interface Retriever {
  states: { retrieving: Progress }
  signals: { searched: Outcome<Searched>; traced: MiningNews }
}

/** TACR. */
const retrieving = respondent<Retriever>({
  protocol: 'TACR',
  start: {
    request(talk, message) {
      if (!isFrom('TAAgent', message, talk.agent))
        return talk.reply(refusal(`${talk.agent.name} works for its TAAgent. Ask the DLAgent.`))
      const wanted = message.content as Wanted
      const waiting = [...wanted.searches.keys()]
      return proceed(talk, { ...wanted, waiting, running: [], done: [], repeated: [] })
    },
  },
  states: {
    retrieving: {
      timeoutMs: miningLimits.taskMs,
      on: { cancel: callOff },
      failed: callOff,
      signals: {
        traced: (talk, news) => talk.reply({ performative: 'progress', content: news }),
        searched(talk, outcome) {
          if ('error' in outcome) {
            talk.reply({ performative: 'failure', content: { reason: outcome.error } })
            return callOff(talk)
          }
          const { data } = talk
          const { at, missed } = outcome.result
          data.running = data.running.filter(id => id !== outcome.id)
          // As after a restart, when a search's time has run out or its peers were not back yet.
          const isBack = ({ peer }: Missed): boolean =>
            talk.agent.peers().some(it => it.name === peer)
          if (missed.some(isBack) && !data.repeated.includes(at)) {
            data.repeated.push(at)
            data.waiting.push(at)
          } else data.done.push(outcome.result)
          return proceed(talk, data)
        },
      },
    },
  },
})

/** The component retrieval agent that stays with the mining server. */
export class CRAgent extends RootAgent {
  static conversations = { retrieving, searching }
}

async function proceed(talk: Talk<Retriever>, progress: Progress): Promise<void> {
  const { agent } = talk
  const audience = progress.isTraced ? talk.id : undefined
  // Those that are off are listed too, so that the answer names them as missed.
  const peers = trustedPeers(agent, { all: true })
  for (const at of progress.waiting.splice(0, searchesAtOnce - progress.running.length)) {
    const request = { ...progress.searches[at], peers, limit: meaningLimits.packagesPerPhrase }
    const input = { at, request, audience }
    const to = neighbour('DLAgent', agent)
    progress.running.push(talk.converse(searching, { to, input, onEnd: 'searched' }))
  }
  if (progress.running.length > 0) return talk.enter('retrieving', progress)

  const done = progress.done.sort((one, other) => one.at - other.at)
  const matches = done.flatMap(searched => searched.matches)
  const held: PackageVersion[] = []
  for (const name of new Set([...progress.names, ...matches.map(match => match.name)])) {
    const holders = await agent.use('directory').holders(name)
    const seen = [...holders.filter(it => it.reachable), ...matches.filter(it => it.name === name)]
    const [version] = seen.map(it => it.version).sort(newestFirst)
    if (version) held.push({ name, version })
  }
  const missed = new Map(done.flatMap(searched => searched.missed).map(it => [it.peer, it]))
  const hits = done.map(searched => searched.matches.map(providerOf))
  const content: Retrieval = { hits, held, missed: [...missed.values()] }
  talk.reply({ performative: 'inform', content })
  talk.end()
}

function callOff(talk: Talk<Retriever, Progress>): void {
  for (const id of talk.data.running) talk.signal(id, 'cancel')
  talk.end()
}

function providerOf({ name, score, export: path }: Match): Provider {
  return { name, score: path ? 1 : Math.min(score, 1), functions: path ? [path] : [] }
}

/** A release comes before any prerelease. */
function newestFirst(one: string, other: string): number {
  const rankOf = (version: string): number[] => [
    Number(!/^[\d.]+-/.test(version)),
    ...version.split(/\D+/, 3).map(Number),
  ]
  const theirs = rankOf(other)
  return rankOf(one).reduce((order, own, at) => order || (theirs[at] ?? 0) - own, 0)
}
