// Sums a CSV's amounts by region with papaparse: a native step from its launch to its result, and
// plain Node from its start to its end. Both read from the cache.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { appendFileSync, symlinkSync } from 'node:fs'
import { promisify } from 'node:util'
import { bundleAgent } from '../node/doors/bundling/bundle-agent.ts'
import { installedStock } from '../test/stock.ts'
import type { Bench } from './part.ts'
import { elapsedMs, inTurns } from './timing.ts'

const sizeBytes = 50e6

const summing = `
  import Papa from 'papaparse'
  const totals = {}
  const add = ({ data }) => {
    for (const [, , region, , amount] of data)
      if (amount) totals[region] = (totals[region] ?? 0) + Number(amount)
  }
  async function sumLines(lines, textOf) {
    let batch = []
    const parse = () => add(Papa.parse(batch.splice(0).join('\\n')))
    for await (const line of lines) if (batch.push(textOf(line)) === 5000) parse()
    parse()
  }`

const journey = `${summing}
  export async function byLines(host) {
    await sumLines(host.files.eachLine('data', 'sales.csv'), line => line.text)
    return totals
  }
  export async function byBlocks(host) {
    const decoder = new TextDecoder()
    for (let offset = 0, rest = ''; ; ) {
      const bytes = await host.files.read('data', 'sales.csv', { offset, length: 2 ** 18 })
      if (bytes.length === 0) return totals
      offset += bytes.length
      const text = rest + decoder.decode(bytes, { stream: true })
      const end = text.lastIndexOf('\\n') + 1
      add(Papa.parse(text.slice(0, end)))
      rest = text.slice(end)
    }
  }
  export default (trip, way) =>
    trip.at(trip.here, { byLines, byBlocks }[way], undefined, { native: true })`

const plain = `${summing}
  import { createReadStream } from 'node:fs'
  import { createInterface } from 'node:readline'
  const input = createReadStream(process.argv[2], 'utf8')
  if (process.argv[3] === 'byLines') await sumLines(createInterface({ input }), line => line)
  else await new Promise(complete => Papa.parse(input, { chunk: add, complete }))
  console.log(JSON.stringify(totals))`

export async function measure({ lab, report }: Bench): Promise<void> {
  const [peer] = await lab.network('a')
  const file = lab.file('data/sales.csv', '')
  for (let id = 0, bytes = 0; bytes < sizeBytes; ) {
    const rows = Array.from({ length: 10_000 }, () => rowOf(id++)).join('')
    appendFileSync(file, rows)
    bytes += rows.length
  }
  await peer.client.call('share', { name: 'data', folder: lab.path('data') })
  await peer.client.call('allow', { abilities: ['native'] })
  const program = lab.file('code/plain.mjs', plain)
  symlinkSync(await installedStock(), lab.path('code/node_modules'))
  const bundle = await bundleAgent(lab.file('code/journey.js', journey))

  const ways = { byLines: ['eachLine', 'readline'], byBlocks: ['read', "papaparse's stream"] }
  for (const [way, [ours, theirs]] of Object.entries(ways)) {
    const totals: Record<string, unknown> = {}
    const rivals = {
      node: () =>
        elapsedMs(async () => {
          const ran = await promisify(execFile)(process.execPath, [program, file, way], { env: {} })
          totals.node = JSON.parse(ran.stdout)
        }),
      native: () =>
        elapsedMs(async () => {
          const { agent } = await peer.client.call('run', { ...bundle, args: way })
          totals.native = await peer.result(agent)
        }),
    }
    const times = await inTurns(rivals, 3)
    assert.deepEqual(totals.native, totals.node)
    const nodeMs = report.figure(`Plain Node, with ${theirs}`, 'ms', times.node)
    const nativeMs = report.figure(`A native step, with ${ours}`, 'ms', times.native)
    report.target(`Group-by over 50 MB, with ${ours}`, nativeMs / nodeMs, '× Node', { atMost: 1.3 })
  }
}

function rowOf(id: number): string {
  const day = String(1 + (id % 28)).padStart(2, '0')
  return `${id},2024-03-${day},region-${(id * 7) % 23},"Widget, size ${id % 97}",${id % 1000}.25\n`
}
