// Search by example on a real peer: over the stock, and then over 2,000 package versions.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { cpus, loadavg } from 'node:os'
import { join } from 'node:path'
import { discover } from '../node/services/warehouse/discover.ts'
import { Lab, type PeerProcess } from '../test/end-to-end/processes.ts'
import { installedStock, sharedFolder } from '../test/shared-folder.ts'
import { median, timed } from './timing.ts'

interface Case {
  examples: string[]
  known: { package: string; export: string }
}

interface Timing {
  wallMs: number
  cpuMs: number
  firstHitMs: number
}

const manyPackages = 2000
const coldRuns = 3
const timeoutMs = 3_600_000

function report(measure: string, timings: Timing[]): void {
  const seconds = (field: keyof Timing): string =>
    `${(median(timings.map(timing => timing[field])) / 1000).toFixed(2)} s`
  const details = `${seconds('cpuMs')} of CPU, first hit after ${seconds('firstHitMs')}`
  console.log(
    `  ${`${measure}, median of ${timings.length}`.padEnd(20)} ${seconds('wallMs')} (${details})`,
  )
}

/** Only Linux tells it of another process. */
function reportPeakMemory({ ready }: PeerProcess): void {
  const file = `/proc/${ready.pid}/status`
  const status = existsSync(file) ? readFileSync(file, 'utf8') : ''
  const peakMiB = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024
  console.log(`  ${'Peak memory'.padEnd(20)} ${peakMiB.toFixed(0)} MiB`)
  console.log(`  ${'Load average'.padEnd(20)} ${loadavg()[0]?.toFixed(1)}`)
}

async function search(peer: PeerProcess, { examples, known }: Case): Promise<Timing> {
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

async function measure(peer: PeerProcess, cold: Case[], warm: Case[]): Promise<void> {
  console.log(`\n${(await peer.client.call('status', {})).packages} packages`)
  const timings = []
  for (const each of cold) {
    // A peer that has just started has loaded no package.
    await peer.kill('SIGTERM')
    await peer.up()
    timings.push(await search(peer, each))
  }
  report('Cold', timings.splice(0))
  for (const each of warm) timings.push(await search(peer, each))
  report('Warm', timings)
  reportPeakMemory(peer)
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

if (!existsSync(sharedFolder)) throw new Error(`The stock is in ${sharedFolder}, which is absent.`)
console.log(`Node.js ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}.`)
const cases: Case[] = JSON.parse(
  readFileSync(join(sharedFolder, 'stock/cases.json'), 'utf8'),
).example
const lab = new Lab()
try {
  const [peer] = await lab.network('a')
  const stock = await installedStock()
  await peer.client.call('add', { paths: [stock] })
  await measure(peer, cases.slice(0, coldRuns), cases)
  if (!process.argv.includes('--stock-only')) {
    await multiply(peer, stock, lab.path('node_modules'))
    await measure(peer, cases.slice(0, 1), cases.slice(1, 4))
  }
} finally {
  await lab.close()
}
