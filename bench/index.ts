// Three real peers on loopback, with signing, Noise, the sandbox and synced writes all on.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { bundleAgent } from '../node/doors/bundling/bundle-agent.ts'
import { MiB } from '../node/limits.ts'
import { Lab, type PeerProcess } from '../test/end-to-end/processes.ts'
import { installedStock, sharedFolder } from '../test/shared-folder.ts'

const runs = 5
/** V8 takes up to 100 s to notice that a process is idle, and to give memory back. */
const idleMs = 120_000

function report(measure: string, unit: string, values: number[]): void {
  const sorted = values.toSorted((one, other) => one - other)
  const show = (value = Number.NaN): string => value.toFixed(value < 20 ? 1 : 0)
  const range = sorted.length > 1 ? ` (${show(sorted[0])} to ${show(sorted.at(-1))})` : ''
  console.log(`${measure.padEnd(44)} ${show(sorted[sorted.length >> 1])} ${unit}${range}`)
}

/** The first run warms up, and is left out. */
async function repeated(measure: () => Promise<number>): Promise<number[]> {
  const values = []
  for (let run = 0; run <= runs; run++) values.push(await measure())
  return values.slice(1)
}

async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now()
  await work()
  return performance.now() - startedAt
}

async function resultOf(peer: PeerProcess, file: string, args: object): Promise<number> {
  const code = await bundleAgent(join(import.meta.dirname, 'agents', file))
  const { agent } = await peer.client.call('run', { ...code, args })
  const outcome = await peer.client.call('result', { agent, wait: true })
  if ('result' in outcome) return Number(outcome.result)
  throw new Error(JSON.stringify(outcome))
}

async function measureWarehouse(a: PeerProcess, b: PeerProcess, c: PeerProcess): Promise<void> {
  const stock = await installedStock()
  const addMs = await elapsedMs(() => b.json('add', stock))
  report(`Add the stock (${(await b.json('list')).length} packages)`, 's', [addMs / 1000])
  const half = readdirSync(stock).filter((name, at) => !name.startsWith('.') && at % 2 === 0)
  await c.json('add', ...half.map(name => join(stock, name)))

  const cases = JSON.parse(readFileSync(join(sharedFolder, 'stock/cases.json'), 'utf8'))
  const times = []
  for (const { query } of cases.text) times.push(await elapsedMs(() => a.json('search', query)))
  report('First three-peer search, whole command', 'ms', times.slice(0, 1))
  report('Later searches, whole command', 'ms', times.slice(1))

  await setTimeout(idleMs)
  for (const peer of [a, b]) {
    const { memoryBytes, packages } = await peer.client.call('status', {})
    report(`Idle peer with ${packages} packages, resident`, 'MiB', [memoryBytes / MiB])
  }
}

async function measureAgents(a: PeerProcess, b: PeerProcess): Promise<void> {
  const shuttle = (hops: number, stateBytes: number): Promise<number> =>
    resultOf(a, 'shuttle.ts', { to: b.name, hops, stateBytes })
  report(
    'One hop, 1 KiB of state',
    'ms',
    await repeated(async () => (await shuttle(300, 1024)) / 300),
  )
  report('One hop, 1 MiB of state', 'ms', await repeated(async () => (await shuttle(20, MiB)) / 20))
  const crowd = (): Promise<unknown> =>
    Promise.all(Array.from({ length: 50 }, () => shuttle(40, 1024)))
  report(
    'Hops of 50 agents, launches included',
    '/s',
    await repeated(async () => 2_000_000 / (await elapsedMs(crowd))),
  )
  const trips = 300
  const ping = async (): Promise<number> =>
    (await resultOf(a, 'pinger.ts', { at: b.name, trips })) / trips
  report('Question and answer between peers', 'ms', await repeated(ping))
}

console.log(
  `Node.js ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}. Median (range).\n`,
)
const lab = new Lab()
try {
  const [a, b, c] = await lab.network('a', 'b', 'c')
  if (existsSync(sharedFolder)) await measureWarehouse(a, b, c)
  else console.log(`Skipped the warehouse: its stock is in ${sharedFolder}, which is absent.`)
  await measureAgents(a, b)
} finally {
  await lab.close()
}
