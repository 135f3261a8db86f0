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

const manyPackages = 2000
const coldRuns = 3
const timeoutMs = 3_600_000

function show(report: Report, measure: string, timings: Timing[]): void {
  const seconds = (field: keyof Timing): number[] => timings.map(timing => timing[field] / second)
  report.figure(measure, 's', seconds('wallMs'))
  report.figure('  CPU time of the peer', 's', seconds('cpuMs'))
  report.figure('  until the first hit', 's', seconds('firstHitMs'))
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
  cold: ExampleCase[],
  warm: ExampleCase[],
): Promise<void> {
  const { packages } = await peer.client.call('status', {})
  const timings = []
  for (const each of cold) {
    // A peer that has just started has loaded no package.
    await peer.kill('SIGTERM')
    await peer.up()
    timings.push(await search(peer, each))
  }
  show(report, `${packages} packages, cold`, timings.splice(0))
  for (const each of warm) timings.push(await search(peer, each))
  show(report, `${packages} packages, warm`, timings)
  report.figure('Peak memory', 'MiB', [memoryBytesOf(peer, 'VmHWM') / MiB])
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
    const { added } = await peer.client.call('add', { paths })
    if (added === 0) throw new Error('The copies did not come in.')
  }
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock(report)
  if (!stock) return
  const cases = stock.exampleCases
  const [peer] = await lab.network('a')
  await peer.client.call('add', { paths: [stock.folder] })
  await measureSearches(report, peer, cases.slice(0, coldRuns), cases)
  await multiply(peer, stock.folder, lab.path('node_modules'))
  await measureSearches(report, peer, cases.slice(0, 1), cases.slice(1, 4))
}
