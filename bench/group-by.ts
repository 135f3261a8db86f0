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

/** Both rivals run this, and differ only in where the lines or the text come from. */
const summing = `
  import Papa from 'papaparse'
  const totals = {}
  const add = ({ data }) => {
    for (const [, , region, , amount] of data)
      if (amount) totals[region] = (totals[region] ?? 0) + Number(amount)
  }
  async function sumLines(lines, textOf) {
    const batch = []
    const parse = () => add(Papa.parse(batch.splice(0).join('\\n'), { delimiter: ',' }))
    for await (const line of lines) if (batch.push(textOf(line)) === 1000) parse()
    parse()
    return totals
  }
  const sumStream = stream =>
    new Promise(resolve => Papa.parse(stream, { chunk: add, complete: () => resolve(totals) }))`

const journey = `${summing}
  export const byLines = host => sumLines(host.files.eachLine('data', 'sales.csv'), it => it.text)
  export async function byStream(host) {
    // As much of Node's streams as papaparse uses.
    const on = {}
    const stream = { readable: true, read() {}, removeListener() {}, on: (name, to) => (on[name] = to) }
    const summed = sumStream(stream)
    const decoder = new TextDecoder()
    for (let offset = 0, length = 2 ** 20; ; offset += length) {
      const bytes = await host.files.read('data', 'sales.csv', { offset, length })
      for (let at = 0; at < bytes.length; at += 2 ** 16)
        on.data(decoder.decode(bytes.subarray(at, at + 2 ** 16), { stream: true }))
      if (bytes.length < length) break
    }
    on.end()
    return summed
  }
  export default (trip, way) =>
    trip.at(trip.here, { byLines, byStream }[way], undefined, { native: true })`

const plain = `${summing}
  import { createReadStream } from 'node:fs'
  import { createInterface } from 'node:readline'
  const input = createReadStream(process.argv[2], 'utf8')
  const isByLines = process.argv[3] === 'byLines'
  await (isByLines ? sumLines(createInterface({ input }), line => line) : sumStream(input))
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

  const ways = { byLines: ['eachLine', 'readline'], byStream: ['read', 'a file stream'] }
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
