// Real peers on loopback, roamers that mail each other, and `kill -9` and SIGSTOP all the while.

import { createHash } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { networkLimits } from '../../../node/limits.ts'
import { connected, eventually, type Lab, type PeerProcess } from '../processes.ts'
import { type Account, audit } from './audit.ts'
import { rollBack } from './rollbacks.ts'

export interface Plan {
  peers: number
  agents: number
  messages: number
  kills: number
  /** Times that a peer gets SIGSTOP, for up to twice as long as members wait for a heartbeat. */
  pauses: number
  /** They come last, with roamers of their own. */
  rollbacks: number
  /** Fixes the choices of the run. The timing of real processes is never the same twice. */
  seed: number
}

export interface Report {
  faults: string[]
  delivered: number
  hops: number
  failedMoves: number
  /** The kills that fell while some letter had been sent and was not yet read. */
  killsInTraffic: number
  durationMs: number
}

interface Roamer {
  name: string
  home: PeerProcess
  quota: number
}

const roamerFile = fileURLToPath(new URL('roamer.ts', import.meta.url))
const mostDownAtOnce = 2
const longestPauseMs = 2 * networkLimits.heartbeatMs * networkLimits.missedHeartbeats
const settlingMs = 180_000

export async function runChaos(lab: Lab, plan: Plan, onKill = (_: number) => {}): Promise<Report> {
  const roll = dice(plan.seed)
  const peers = await lab.network(...Array.from({ length: plan.peers }, (_, at) => `p${at + 1}`))
  const startedAt = Date.now()
  const roamers = await launchRoamers('roamer', peers, plan, roll)

  const restarts = new Map<PeerProcess, Promise<unknown>>()
  const anyRunning = () => {
    const running = peers.filter(peer => !restarts.has(peer))
    return running[roll(running.length)]!
  }
  const cue = (share: number) => {
    const allowed = roamers.map(({ name, quota }) => [name, Math.floor(quota * share)])
    const content = { allowed: Object.fromEntries(allowed), isLast: share === 1 }
    return anyRunning().client.call('send', { agent: roamers[roll(roamers.length)]!.name, content })
  }

  const killedAt: number[] = []
  const blows = plan.kills + plan.pauses
  try {
    for (let blow = 1, pauses = plan.pauses; blow <= blows; blow++) {
      while (restarts.size >= Math.min(mostDownAtOnce, peers.length - 1)) {
        await Promise.race(restarts.values())
      }
      await cue(blow / (blows + 1))
      await setTimeout(200 + roll(1000))
      const victim = anyRunning()
      const isPause = roll(blows - blow + 1) < pauses
      if (isPause) {
        pauses--
        victim.signal('SIGSTOP')
      } else {
        killedAt.push(Date.now())
        await victim.kill()
      }
      const restart = setTimeout(roll(isPause ? longestPauseMs : 1000)).then(async () => {
        if (isPause) victim.signal('SIGCONT')
        else await victim.up()
        restarts.delete(victim)
      })
      // A restart that fails stays in the map, and fails the run at the next wait.
      restart.catch(() => {})
      restarts.set(victim, restart)
      if (!isPause) onKill(killedAt.length)
    }
    await Promise.all(restarts.values())
  } finally {
    await Promise.allSettled(restarts.values())
  }
  await connected(peers)
  await cue(1)

  const unsettled = await settle(roamers)
  const durationMs = Date.now() - startedAt
  const accounts = await accountsOf(roamers, peers)
  const letters = accounts.flatMap(({ events }) => events.filter(({ kind }) => kind === 'letter'))
  const afterRollbacks = plan.rollbacks > 0 ? await roamAndRollBack(lab, peers, plan, roll) : []
  const logged = peers.flatMap(peer => peer.errors.map(line => `${peer.name} logged ${line}`))
  return {
    faults: [...unsettled, ...audit(accounts), ...afterRollbacks, ...logged],
    delivered: letters.length,
    hops: accounts.reduce((sum, { hops }) => sum + hops, 0),
    failedMoves: accounts.reduce((sum, { state }: any) => sum + state.failedMoves, 0),
    killsInTraffic: killedAt.filter(time =>
      letters.some(({ sentAt, readAt }) => sentAt < time && time < readAt),
    ).length,
    durationMs,
  }
}

async function roamAndRollBack(
  lab: Lab,
  peers: PeerProcess[],
  plan: Plan,
  roll,
): Promise<string[]> {
  const roamers = await launchRoamers('rover', peers, plan, roll)
  const content = { allowed: Object.fromEntries(roamers.map(({ name, quota }) => [name, quota])) }
  await peers[0]!.client.call('send', { agent: roamers[0]!.name, content })
  return rollBack(lab, peers, roamers, { times: plan.rollbacks, roll })
}

/** Every peer is the home of some. */
async function launchRoamers(
  stem: string,
  peers: PeerProcess[],
  plan: Plan,
  roll,
): Promise<Roamer[]> {
  const roamers = Array.from({ length: plan.agents }, (_, at) => {
    const home = peers[at % peers.length]!
    const quota = Math.floor((plan.messages + at) / plan.agents)
    return { name: `${stem}-${at + 1}@${home.name}`, home, quota }
  })
  for (const { name, home } of roamers) {
    const others = roamers.map(other => other.name).filter(other => other !== name)
    await home.launch(roamerFile, {
      name: name.split('@')[0],
      args: { others, seed: roll(2 ** 32) },
    })
  }
  return roamers
}

/** Waits until every roamer has stopped and no mail is left. Returns those that never did. */
async function settle(roamers: Roamer[]): Promise<string[]> {
  const trouble = async ({ name, home }: Roamer) => {
    const found: any = await home.client.call('inspect', { agent: name }).catch(String)
    const isQuiet = found.data?.stopped && found.inbox + found.outbox === 0
    return isQuiet ? [] : [`${name} has not settled: ${JSON.stringify(found)}`]
  }
  let unsettled: string[] = []
  // A letter may slip from one not yet asked to one already asked, so it takes two quiet rounds.
  let quietRounds = 0
  const look = async () => {
    await setTimeout(250)
    unsettled = (await Promise.all(roamers.map(trouble))).flat()
    quietRounds = unsettled.length === 0 ? quietRounds + 1 : 0
    return quietRounds === 2
  }
  return eventually('the roamers to settle', look, settlingMs).then(
    () => [],
    () => unsettled,
  )
}

async function accountsOf(roamers: Roamer[], peers: PeerProcess[]): Promise<Account[]> {
  const held = await Promise.all(peers.map(peer => peer.residents()))
  const nothing = { hop: 0, data: { sent: {}, heard: 0, arrivals: 0, failedMoves: 0 } }
  return Promise.all(
    roamers.map(async ({ name, home, quota }) => {
      const { hop, data } = await home.client.call('inspect', { agent: name }).catch(() => nothing)
      const holders = peers.filter((_, at) => held[at]!.includes(name)).map(peer => peer.name)
      const events = await home.emitted(name)
      return { name, holders, hops: hop, quota, state: data as Account['state'], events }
    }),
  )
}

function dice(seed: number): (sides: number) => number {
  let throws = 0
  return sides => createHash('sha256').update(`${seed} ${throws++}`).digest().readUInt32BE() % sides
}
