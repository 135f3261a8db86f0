// How adding and searching grow from 200 to 2,000 package versions, on real peers.
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { cpus, loadavg } from 'node:os'
import { join } from 'node:path'
import { MiB } from '../node/limits.ts'
import { discover } from '../node/services/warehouse/discover.ts'
import { Lab, type PeerProcess } from '../test/end-to-end/processes.ts'
import { installedStock, sharedFolder } from '../test/shared-folder.ts'
import { median, timed } from './timing.ts'

const sizes = [200, 2000] as const
const rounds = 7

/** One figure for each size. */
type Pair = number[]

function report(measure: string, unit: string, [small = 0, large = 0]: Pair): void {
  const figures = [small, large].map(value => `${value.toFixed(1)} ${unit}`.padStart(12))
  console.log(`${measure.padEnd(36)}${figures.join('')}   × ${(large / small).toFixed(2)}`)
}

/**
 * The stock's manifests and READMEs, again and again under new names. So every word matches ten
 * times as many packages in the large warehouse, which is the worst case for a search.
 */
async function writePackages(lab: Lab, count: number): Promise<string[]> {
  const { sources } = await discover([await installedStock()])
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

async function measureAdding(peers: PeerProcess[], folders: string[]): Promise<void> {
  const times = []
  for (const [at, peer] of peers.entries()) {
    const paths = folders.slice(0, sizes[at])
    const { wallMs, cpuMs } = await timed(peer, () => peer.client.call('add', { paths }))
    const { packages } = await peer.client.call('status', {})
    if (packages !== paths.length) throw new Error(`Only ${packages} packages came in.`)
    times.push({ wallMs: wallMs / packages, cpuMs: cpuMs / packages })
  }
  report(
    'Add, for each package',
    'ms',
    times.map(it => it.wallMs),
  )
  report(
    '  CPU time of the peer',
    'ms',
    times.map(it => it.cpuMs),
  )
}

/** The peers take turns, so that a change in the machine's load hits both alike. */
async function measureSearching(peers: PeerProcess[], queries: string[]): Promise<void> {
  const runs = peers.map(peer => ({
    peer,
    wallMs: [] as number[],
    cpuMs: 0,
    commandMs: [] as number[],
  }))
  for (let round = 0; round <= rounds; round++) {
    for (const words of queries) {
      for (const run of runs) {
        const time = await timed(run.peer, () => run.peer.client.call('search', { words }))
        // The first round warms up.
        if (round === 0) continue
        run.wallMs.push(time.wallMs)
        run.cpuMs += time.cpuMs
      }
    }
  }
  for (const words of queries) {
    for (const { peer, commandMs } of runs)
      commandMs.push((await timed(peer, () => peer.json('search', words))).wallMs)
  }
  report(
    'Word search through the API, median',
    'ms',
    runs.map(run => median(run.wallMs)),
  )
  report(
    '  CPU time of the peer, mean',
    'ms',
    runs.map(run => run.cpuMs / run.wallMs.length),
  )
  report(
    'Word search, whole command, median',
    'ms',
    runs.map(run => median(run.commandMs)),
  )
}

async function measureRestart(peers: PeerProcess[]): Promise<void> {
  const startMs = []
  const memoryMiB = []
  for (const peer of peers) {
    await peer.kill('SIGTERM')
    startMs.push((await timed(peer, () => peer.up())).wallMs)
    memoryMiB.push((await peer.client.call('status', {})).memoryBytes / MiB)
  }
  report('Start', 'ms', startMs)
  report('Resident after a start', 'MiB', memoryMiB)
}

if (!existsSync(sharedFolder)) throw new Error(`This needs the stock in ${sharedFolder}.`)
const lab = new Lab()
try {
  const cases = JSON.parse(readFileSync(join(sharedFolder, 'stock/cases.json'), 'utf8'))
  const queries = cases.text.map(({ query }: { query: string }) => query)
  const folders = await writePackages(lab, sizes[1])
  const peers = [...(await lab.network('small')), ...(await lab.network('large'))]
  console.log(`Node.js ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}.\n`)
  report('Package versions', '', [...sizes])
  await measureAdding(peers, folders)
  await measureSearching(peers, queries)
  await measureRestart(peers)
  console.log(`\nLoad average: ${loadavg()[0]?.toFixed(1)}`)
} finally {
  await lab.close()
}
