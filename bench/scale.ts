// Word search over 5 and over 50 peers, each in a network namespace of its own.
import '../node/platform/polyfill.ts'
import { readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import pLimit from 'p-limit'
import { minute, networkLimits, second } from '../node/limits.ts'
import { eventually, type Lab, type PeerProcess } from '../test/end-to-end/processes.ts'
import { RelayedClient } from '../test/end-to-end/relayed-client.ts'
import { createLan, type Lan, whatNamespacesLack } from '../test/namespaces.ts'
import type { Bench } from './part.ts'
import { cpuMsOf } from './process-usage.ts'
import type { Report } from './report.ts'
import { elapsedMs, inTurns, median } from './timing.ts'

const fewPeers = 5
const manyPeers = Number(process.env.SCALE_PEERS ?? 50)
const neighbours = process.env.SCALE_NEIGHBOURS ?? String(networkLimits.neighbours)
const isFirstOnly = process.env.SCALE_ONLY === 'first'
const packagesPerPeer = 20
const topics = ['parser', 'logger', 'router', 'cache', 'queue']
const runs = 5
const idleMs = 10 * second

interface Network {
  asker: PeerProcess
  peers: PeerProcess[]
}

interface Cost {
  wallMs: number
  askerCpuMs: number
  othersCpuMs: number
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const lack = whatNamespacesLack()
  if (lack) return report.skip('the search over many peers', `namespaces need ${lack}.`)
  const lans = (isFirstOnly ? [manyPeers] : [manyPeers, fewPeers]).map(size => createLan(size))
  try {
    const [many, few] = (await Promise.all(lans.map(lan => start(lab, lan)))) as [Network, Network?]
    await measureAtRest(many, report)
    for (const network of few ? [few, many] : [many]) {
      const { wallMs, askerCpuMs, othersCpuMs } = await search(network)
      report.figure(`${network.peers.length} peers: the first search`, 'ms', [wallMs])
      report.figure('  CPU time of all peers', 'ms', [askerCpuMs + othersCpuMs])
      if (network === many)
        report.target(`The first search over ${manyPeers} peers`, wallMs / second, 's', {
          atMost: 10,
        })
    }
    if (few) await compare(few, many, report)
    report.figure('Connections of a peer, after the searches', '', many.peers.map(connectionsOf))
  } finally {
    for (const { client } of lab.peers) if (client instanceof RelayedClient) client.close()
    await lab.close()
    for (const lan of lans) lan.destroy()
  }
}

async function start(lab: Lab, lan: Lan): Promise<Network> {
  const peers = lan.hosts.map(({ prefix }, at) => lab.peer(`p${at}`, prefix))
  const [founder, ...others] = peers as [PeerProcess, ...PeerProcess[]]
  const asker = peers.at(-1) as PeerProcess
  for (const peer of [founder, asker]) peer.client = new RelayedClient(peer)
  const up = async (peer: PeerProcess, ...flags: string[]): Promise<void> => {
    await peer.up('--name', peer.name, '--no-mdns', '--neighbours', neighbours, ...flags)
    await peer.json('add', writePackages(lab, peer))
  }
  await up(founder)
  await pLimit(2).map(others, async peer => {
    await up(peer, '--join', (await founder.client.call('invite', {})).token)
  })
  await eventually('all to be in reach', async () => {
    const seen = await asker.client.call('peers', {})
    return seen.filter(({ connected }) => connected).length === others.length
  })
  return { asker, peers }
}

/** Every peer has packages of its own for every topic, so each adds to every answer. */
function writePackages(lab: Lab, { name: peer }: PeerProcess): string {
  for (let at = 0; at < packagesPerPeer; at++) {
    const topic = topics[at % topics.length]
    const name = `${topic}-${peer}-${at}`
    lab.package(`${peer}/node_modules/${name}`, { name, description: `A small ${topic}` })
  }
  return lab.path(`${peer}/node_modules`)
}

async function measureAtRest({ peers }: Network, report: Report): Promise<void> {
  report.figure('CPU time of a peer, until all have joined', 'ms', peers.map(cpuMsOf))
  // The links that joining has opened must have had time to be retired.
  await setTimeout(networkLimits.presenceLullMs + networkLimits.idleLinkMs)
  const before = peers.map(cpuMsOf)
  await setTimeout(idleMs)
  const cpuMs = peers.reduce((sum, peer, at) => sum + cpuMsOf(peer) - (before[at] ?? 0), 0)
  report.figure(
    `Connections of one of ${peers.length} peers, at rest`,
    '',
    peers.map(connectionsOf),
  )
  report.figure('CPU time of a peer at rest', '%', [(100 * cpuMs) / idleMs / peers.length])
}

async function compare(few: Network, many: Network, report: Report): Promise<void> {
  const costs = await inTurns({ few: () => search(few), many: () => search(many) }, runs)
  const command = (network: Network) => (): Promise<number> =>
    elapsedMs(async () => requireAll(network, await network.asker.json('search', 'parser')))
  const commands = await inTurns({ few: command(few), many: command(many) }, runs)
  for (const [size, { peers }] of [
    ['few', few],
    ['many', many],
  ] as const) {
    const figure = (measure: string, values: number[]): number =>
      report.figure(`${peers.length} peers: ${measure}`, 'ms', values)
    figure('`are search`', commands[size])
    figure(
      'a search through the API',
      costs[size].map(it => it.wallMs),
    )
    figure(
      '  CPU time of the asking peer',
      costs[size].map(it => it.askerCpuMs),
    )
    figure(
      '  CPU time of each other peer',
      costs[size].map(it => it.othersCpuMs / (peers.length - 1)),
    )
  }
  const target = (measure: string, times: Record<'few' | 'many', number[]>): void => {
    const ratio = median(times.many) / median(times.few)
    report.target(`${measure} over ${manyPeers} peers`, ratio, `× over ${fewPeers}`, { atMost: 5 })
  }
  target('`are search`', commands)
  target('Word search through the API', {
    few: costs.few.map(it => it.wallMs),
    many: costs.many.map(it => it.wallMs),
  })
}

let searches = 0

async function search(network: Network): Promise<Cost> {
  const { asker, peers } = network
  const cpuMs = (): number[] => [cpuMsOf(asker), peers.reduce((sum, it) => sum + cpuMsOf(it), 0)]
  const words = topics[searches++ % topics.length]
  const [askerBefore = 0, allBefore = 0] = cpuMs()
  const wallMs = await elapsedMs(async () => {
    requireAll(network, await asker.client.call('search', { words, timeoutMs: 2 * minute }))
  })
  // The agents' last reports are part of the cost, and must not slow the next search.
  await setTimeout(second / 2)
  const [askerAfter = 0, allAfter = 0] = cpuMs()
  const askerCpuMs = askerAfter - askerBefore
  return { wallMs, askerCpuMs, othersCpuMs: allAfter - allBefore - askerCpuMs }
}

function requireAll({ peers }: Network, answer: { visited: string[]; missed: unknown[] }): void {
  if (answer.visited.length === peers.length) return
  throw new Error(`A search has missed peers: ${JSON.stringify(answer.missed)}`)
}

/** By the kernel's word: the established TCP connections of its namespace, but for loopback. */
function connectionsOf({ ready }: PeerProcess): number {
  const rows = readFileSync(`/proc/${ready.pid}/net/tcp`, 'utf8').split('\n')
  const sockets = rows.map(row => row.trim().split(/\s+/))
  return sockets.filter(([, local, , state]) => state === '01' && !local?.startsWith('0100007F'))
    .length
}
