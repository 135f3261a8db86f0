// How adding and searching grow from 200 to 2,000 package versions, on real peers.
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { discover } from '../node/apps/packages/warehouse/discover.ts'
import { MiB } from '../node/limits.ts'
import type { Lab, PeerProcess } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { memoryBytesOf } from './process-usage.ts'
import type { Report } from './report.ts'
import { openStock } from './stock.ts'
import { elapsedMs, inTurns, timed } from './timing.ts'

const sizes = { small: 200, large: 2000 }
const rounds = 7

/**
 * The stock's manifests and READMEs, again and again under new names. So every word matches ten
 * times as many packages in the large warehouse, which is the worst case for a search.
 */
async function writePackages(lab: Lab, stock: string, count: number): Promise<string[]> {
  const { sources } = await discover([stock])
  return Array.from({ length: count }, (_, at) => {
    const source = sources[at % sources.length]?.realPath as string
    const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'))
    const name = `${manifest.name}-${at}`
    const folder = lab.package(`node_modules/${at}`, { ...manifest, name }, { 'index.js': name })
    const readme = ['README.md', 'readme.md', 'Readme.md'].find(it => existsSync(join(source, it)))
    if (readme) cpSync(join(source, readme), join(folder, readme))
    return folder
  })
}

async function measureAdding(report: Report, peer: PeerProcess, paths: string[]): Promise<void> {
  const { wallMs, cpuMs } = await timed(peer, () => peer.client.call('add', { paths }))
  const { packages } = await peer.client.call('status', {})
  if (packages !== paths.length) throw new Error(`Only ${packages} packages came in.`)
  report.figure(`Adding ${packages} versions, for each`, 'ms', [wallMs / packages])
  report.figure('  CPU time of the peer', 'ms', [cpuMs / packages])
}

async function meanSearchMs(peer: PeerProcess, queries: string[]): Promise<number> {
  const searchAll = async (): Promise<void> => {
    for (const words of queries) await peer.client.call('search', { words })
  }
  return (await elapsedMs(searchAll)) / queries.length
}

async function measureRestart(report: Report, peer: PeerProcess, size: number): Promise<void> {
  await peer.kill('SIGTERM')
  report.figure(`Start with ${size} versions`, 'ms', [await elapsedMs(() => peer.up())])
  report.figure('  resident afterwards', 'MiB', [memoryBytesOf(peer, 'VmRSS') / MiB])
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock()
  const folders = await writePackages(lab, stock.folder, sizes.large)
  const [small] = await lab.network('small')
  const [large] = await lab.network('large')
  await measureAdding(report, small, folders.slice(0, sizes.small))
  await measureAdding(report, large, folders)

  const searchMs = await inTurns(
    {
      small: () => meanSearchMs(small, stock.queries),
      large: () => meanSearchMs(large, stock.queries),
    },
    rounds,
  )
  report.figure(`Word search through the API, ${sizes.small} versions`, 'ms', searchMs.small)
  report.figure(`Word search through the API, ${sizes.large} versions`, 'ms', searchMs.large)

  await measureRestart(report, small, sizes.small)
  await measureRestart(report, large, sizes.large)
}
