// Search by example on a real peer: over the stock, and then over 2,000 package versions.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { discover } from '../node/apps/packages/warehouse/discover.ts'
import { MiB, second } from '../node/limits.ts'
import type { PeerProcess } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { memoryBytesOf } from './process-usage.ts'
import type { Report } from './report.ts'
import { type ExampleCase, openStock } from './stock.ts'
import { timed } from './timing.ts'

interface Timing {
  wallMs: number
  cpuMs: number
  firstHitMs: number
}

const manyPackages = Number(process.env.EXAMPLE_PACKAGES ?? 2000)
/** Searches after a restart's first. */
const laterRuns = 4
const timeoutMs = 3_600_000

function show(report: Report, measure: string, timings: Timing[]): Timing {
  const seconds = (field: keyof Timing): number[] => timings.map(timing => timing[field] / second)
  return {
    wallMs: report.figure(measure, 's', seconds('wallMs')) * second,
    cpuMs: report.figure('  CPU time of the peer', 's', seconds('cpuMs')) * second,
    firstHitMs: report.figure('  until the first hit', 's', seconds('firstHitMs')) * second,
  }
}

async function search(peer: PeerProcess, { examples, known }: ExampleCase): Promise<Timing> {
  const startedAt = performance.now()
  let firstHitMs = Number.POSITIVE_INFINITY
  const timing = await timed(peer, async () => {
    const { results } = await peer.client.call('search', { examples, timeoutMs }, step => {
      if (step.kind === 'found') firstHitMs = Math.min(firstHitMs, performance.now() - startedAt)
    })
    if (!results.some(hit => hit.name === known.package && hit.export === known.export)) {
      throw new Error(`${examples.join(' and ')} did not find ${known.package}.`)
    }
  })
  return { ...timing, firstHitMs }
}

async function measureSearches(
  report: Report,
  peer: PeerProcess,
  cases: ExampleCase[],
): Promise<void> {
  const { packages } = await peer.client.call('status', {})
  const [first, ...others] = cases as [ExampleCase, ...ExampleCase[]]
  show(report, `${packages} packages, the first ever`, [await search(peer, first)])
  await peer.kill('SIGTERM')
  await peer.up()
  const restarted = show(report, `${packages} packages, after a restart`, [
    await search(peer, first),
  ])
  const timings = []
  for (const each of [first, ...others.slice(0, laterRuns)]) timings.push(await search(peer, each))
  const later = show(report, `${packages} packages, later`, timings)
  const peakMiB = report.figure('Peak memory since the restart', 'MiB', [
    memoryBytesOf(peer, 'VmHWM') / MiB,
  ])
  if (packages < manyPackages) return
  report.target(`An example over ${packages} packages`, later.wallMs / second, 's', { atMost: 1.5 })
  report.target('Its first hit', later.firstHitMs / second, 's', { atMost: 0.5 })
  report.target(
    'The first after a restart',
    restarted.wallMs / (timings[0]?.wallMs ?? 0),
    '× a later one',
    { atMost: 2 },
  )
  report.target('Memory meanwhile', peakMiB, 'MiB', { atMost: 570 })
}

/** The stock's own code under ever new versions, each of which has to be loaded for itself. */
async function multiply(peer: PeerProcess, stock: string, copy: string): Promise<void> {
  cpSync(stock, copy, { recursive: true, verbatimSymlinks: true })
  const folders = (await discover([copy])).sources.map(source => source.realPath)
  for (let round = 1; ; round++) {
    const { packages } = await peer.client.call('status', {})
    const paths = folders.slice(0, Math.max(0, manyPackages - packages))
    if (paths.length === 0) return
    for (const [at, folder] of paths.entries()) {
      const file = join(folder, 'package.json')
      const manifest = JSON.parse(readFileSync(file, 'utf8'))
      writeFileSync(file, JSON.stringify({ ...manifest, version: `0.${round}.${at}-copy` }))
    }
    const { added } = await peer.client.call('add', { paths, asIs: true })
    if (added === 0) throw new Error('The copies did not come in.')
  }
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock()
  const cases = stock.exampleCases
  const [peer] = await lab.network('a')
  await peer.client.call('add', { paths: [stock.folder], asIs: true })
  await measureSearches(report, peer, cases)
  const { packages } = await peer.client.call('status', {})
  if (packages >= manyPackages) return
  await multiply(peer, stock.folder, lab.path('node_modules'))
  await measureSearches(report, peer, cases)
}
