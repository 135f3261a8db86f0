// `are mine` over the stock. A case counts if the written package is right on its unseen input.
import { existsSync, readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { parseExample } from '../agents/apps/packages/formats/example.ts'
import '../node/platform/polyfill.ts'
import type { PeerProcess } from '../test/end-to-end/processes.ts'
import {
  commandFor,
  type MiningCase,
  resultInNode,
  sharedMiningCases,
} from '../test/node/apps/mining/mining-cases.ts'
import { installedStock } from '../test/stock.ts'
import type { Bench } from './part.ts'
import { median, timed } from './timing.ts'

interface Run {
  verdict: 'right' | 'wrong' | 'unsolved'
  wallMs: number
  cpuMs: number
}

const seconds = (ms: number): number => ms / 1000

function casesIn(file: string): MiningCase[] {
  return JSON.parse(readFileSync(new URL(`mining/${file}`, import.meta.url), 'utf8')).cases
}

async function mine(peer: PeerProcess, asked: MiningCase, out: string): Promise<Run> {
  const timing = await timed(peer, () => peer.are(...commandFor(asked, out)))
  if (!existsSync(out)) return { ...timing, verdict: 'unsolved' }
  const result = await resultInNode(out, asked.unseen).catch(error => error)
  const isRight = isDeepStrictEqual(result, parseExample(asked.unseen).result)
  return { ...timing, verdict: isRight ? 'right' : 'wrong' }
}

async function measureSet(
  { lab, report }: Bench,
  name: string,
  cases: MiningCase[],
): Promise<void> {
  // A peer of its own, so that one set teaches nothing to the next.
  const [peer] = await lab.network(name)
  await peer.client.call('add', { paths: [await installedStock()] })
  const runs: Run[] = []
  const repeats: Run[] = []
  for (const [at, asked] of cases.entries()) {
    const run = await mine(peer, asked, lab.path(`${name}-${at}`))
    runs.push(run)
    console.log(
      `  ${run.verdict.padEnd(9)}${seconds(run.wallMs).toFixed(1).padStart(5)} s  ${asked.request}`,
    )
    if (run.verdict === 'right')
      repeats.push(await mine(peer, asked, lab.path(`${name}-${at}-again`)))
  }
  await peer.kill('SIGTERM')

  const label = `Mining, ${cases.length} ${name} cases`
  const figure = (what: string, values: number[]): number =>
    report.figure(`${label}: ${what}`, 's', values.map(seconds))
  figure(
    "the peer's CPU",
    runs.map(run => run.cpuMs),
  )
  figure(
    'a request',
    runs.map(run => run.wallMs),
  )
  figure(
    'a repeated request',
    repeats.map(run => run.wallMs),
  )
  const medianOf = (some: Run[]): number => seconds(median(some.map(run => run.wallMs)))
  report.target(`${label}: right`, (100 * repeats.length) / cases.length, '%', { atLeast: 80 })
  report.target(`${label}: median`, medianOf(runs), 's', { atMost: 20 })
  report.target(`${label}: repeated`, medianOf(repeats), 's', { atMost: 2 })
}

/** The time until a request says what is missing. Its search would go on, and is cancelled then. */
async function measureUnsolvable({ lab, report }: Bench): Promise<void> {
  const [peer] = await lab.network('unsolvable')
  const { client } = peer
  await client.call('add', { paths: [await installedStock()] })
  // This waits until the stock is indexed, which belongs to adding it.
  await peer.are('search', 'slug')
  const runs: Omit<Run, 'verdict'>[] = []
  for (const { request, examples } of casesIn('unsolvable-cases.json')) {
    const told = Promise.withResolvers<{ id: number; missing?: string[] }>()
    const run = await timed(peer, () => {
      client
        .call('mine', { request, examples }, news => news.kind === 'missing' && told.resolve(news))
        .then(told.resolve, told.reject)
      return told.promise
    })
    const { id, missing } = await told.promise
    if (!missing) throw new Error(`Nothing was said to be missing for "${request}".`)
    await peer.are('cancel', String(id))
    runs.push(run)
    console.log(`  ${seconds(run.wallMs).toFixed(1).padStart(5)} s  ${request}: ${missing}`)
  }
  await peer.kill('SIGTERM')
  const label = 'Mining, until a request that cannot be solved says what is missing'
  const times = runs.map(run => seconds(run.wallMs))
  report.figure(label, 's', times)
  report.figure(
    `${label}: the peer's CPU`,
    's',
    runs.map(run => seconds(run.cpuMs)),
  )
  report.target(`${label}: slowest`, Math.max(...times), 's', { atMost: 10 })
}

export async function measure(bench: Bench): Promise<void> {
  const sets = {
    shared: sharedMiningCases(),
    first: casesIn('first-cases.json'),
    second: casesIn('second-cases.json'),
    'held-out': casesIn('held-out-cases.json'),
  }
  const chosen = process.env.MINING_SETS?.split(',') ?? [...Object.keys(sets), 'unsolvable']
  for (const [name, cases] of Object.entries(sets)) {
    if (chosen.includes(name)) await measureSet(bench, name, cases)
  }
  if (chosen.includes('unsolvable')) await measureUnsolvable(bench)
}
