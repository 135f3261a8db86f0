// `are-agents`: a peer inside a program or a test. All that is exported here is a promise to keep.
import './platform/polyfill.ts'
import { resolve } from 'node:path'
import { pino } from 'pino'
import type { SearchAnswer, SearchProgress } from '../agents/apps/packages/formats/search.ts'
import { perform } from './doors/api/operations.ts'
import { bundleAgent } from './doors/bundling/bundle-agent.ts'
import { AreError } from './errors.ts'
import { openPeer } from './peer.ts'
import type { PeerOptions } from './peer-options.ts'

export { AreError, type PeerOptions, type SearchAnswer, type SearchProgress }

export interface RunOptions {
  /** What `start` receives. */
  args?: unknown
  /** Makes a long-lived agent, `<name>@<peer>`. */
  name?: string
  /** Files and folders that travel with the agent. */
  resources?: string[]
  /** The peer where it starts. It waits here for as long as that peer is off. */
  at?: string
  /** If the group has a living agent for that peer, that one stays and its name is returned. */
  group?: string
}

export interface ScheduleOptions extends Omit<RunOptions, 'name' | 'at'> {
  /** Such as `30 2 * * *`. */
  cron: string
  /** Such as `Europe/Berlin`. The default is the machine's zone. */
  tz?: string
  /** A schedule that has this name is replaced, so a program may call this at each start. */
  name?: string
  /** Each time launches a run for each of these peers, with `all` for every member, or with `all+guests`. */
  at?: string | string[]
  /** What to do while the last run has not ended. The default is `skip`. */
  overlap?: 'skip' | 'replace' | 'allow'
  /** How late a missed run may start. The default is however late. */
  catchUpMs?: number
}

/** A package must fit every part that is given. */
export interface SearchOptions {
  /** Such as `"kitten", "sitting" => 3`. */
  examples?: string[]
  /** The source of a regular expression, for a line of a package's source. */
  grep?: string
  ignoreCase?: boolean
  export?: string
  /** A JavaScript expression over `pkg`, the manifest. */
  where?: string
  limit?: number
  timeoutMs?: number
  agents?: number
  /** Hears of the journey, and of hits as they come. */
  onProgress?: (news: SearchProgress) => void
  /** Calls the search off. */
  signal?: AbortSignal
}

/** A running peer. Each method does what the command of that name does, and fails with an `AreError`. */
export interface Peer {
  readonly name: string
  readonly peerId: string
  readonly addresses: string[]
  /** The URL of the local API. The `are` command works on this peer too. */
  readonly api: string
  /** The URL that FIPA platforms post to, if the option `fipaHttp` was given. */
  readonly fipaHttp?: string
  /** Returns a token for another peer's `join`. */
  invite(level?: 'member' | 'guest'): Promise<string>
  peers(): Promise<{ name: string; peerId: string; connected: boolean; version: string }[]>
  /** Launches the class that the file exports, and returns the agent's name. */
  run(file: string, options?: RunOptions): Promise<string>
  /** Gives an agent the file's code. Without `resources` it keeps those that it has. */
  upgrade(
    agent: string,
    file: string,
    options?: { resources?: string[] },
  ): Promise<{ agent: string; version: number }>
  /** Launches it at the times of a cron expression, and returns the schedule's name. */
  schedule(file: string, options: ScheduleOptions): Promise<string>
  unschedule(name: string): Promise<void>
  /** Waits for the agent to finish, and returns its result as JSON values. */
  result(agent: string, options?: { timeoutMs?: number }): Promise<unknown>
  /** Sends a message without waiting for an answer. */
  send(agent: string, content: unknown, options?: { performative?: string }): Promise<void>
  /** Sends a `request`, and waits for the reply or the `failure`. */
  ask(
    agent: string,
    content: unknown,
    options?: { timeoutMs?: number },
  ): Promise<{ performative: string; sender: string; content: unknown }>
  add(...paths: string[]): Promise<{ added: number; skipped: { path: string; reason: string }[] }>
  /** `words` may be empty if the options ask something. */
  search(words: string, options?: SearchOptions): Promise<SearchAnswer>
  /** Its agents stay in the home, and go on at the next start. */
  stop(): Promise<void>
}

/** Resolves when the peer is ready, and has joined if `join` is given. Errors go to standard error. */
export async function startPeer(options: PeerOptions = {}): Promise<Peer> {
  const peer = await openPeer(options, pino({ level: 'error' }, process.stderr))
  const { name, peerId, addresses, api, fipaHttp } = await perform(peer, 'status', {})
  const absolute = (paths: string[] = []): string[] => paths.map(path => resolve(path))
  return {
    name,
    peerId,
    addresses,
    api,
    fipaHttp,
    invite: async level => (await perform(peer, 'invite', { level })).token,
    peers: () => perform(peer, 'peers', {}),
    async run(file, { args, name, resources, at, group } = {}) {
      const input = { ...(await bundleAgent(file)), args, name, resources: absolute(resources) }
      if (at === undefined && group === undefined) return (await perform(peer, 'run', input)).agent
      const { agents } = await perform(peer, 'run-at', {
        ...input,
        group,
        at: [at ?? peer.core.members.self.name],
      })
      return agents[0]?.agent as string
    },
    async schedule(file, { resources, at, ...terms }) {
      const peers = typeof at === 'string' && at !== 'all' && at !== 'all+guests' ? [at] : at
      const input = { ...terms, ...(await bundleAgent(file)), resources: absolute(resources) }
      return (await perform(peer, 'schedule', { ...input, at: peers })).schedule
    },
    async unschedule(schedule) {
      await perform(peer, 'schedule-remove', { schedule })
    },
    async upgrade(agent, file, { resources } = {}) {
      const input = { ...(await bundleAgent(file)), resources: resources && absolute(resources) }
      const upgraded = await perform(peer, 'upgrade', { agent, ...input })
      return { agent: upgraded.agent, version: upgraded.version }
    },
    async result(agent, { timeoutMs } = {}) {
      const outcome = await perform(peer, 'result', { agent, wait: true, timeoutMs })
      if ('result' in outcome) return outcome.result
      if ('error' in outcome) throw new AreError('conflict', outcome.error)
      throw new AreError('timeout', `${outcome.agent} is still running after ${timeoutMs} ms.`)
    },
    async send(agent, content, { performative } = {}) {
      await perform(peer, 'send', { agent, content, performative })
    },
    async ask(agent, content, { timeoutMs } = {}) {
      const reply = await perform(peer, 'send', { agent, content, wait: true, timeoutMs })
      if ('performative' in reply) return reply
      throw new AreError('timeout', `${reply.agent} did not answer within ${timeoutMs} ms.`)
    },
    add: (...paths) => perform(peer, 'add', { paths: absolute(paths) }),
    search: (words, { onProgress, signal, ...options } = {}) =>
      perform(peer, 'search', { ...options, words }, { onProgress, ...(signal && { signal }) }),
    stop: () => peer.stop().then(() => peer.closed),
  }
}
