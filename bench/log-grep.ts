// examples/grep-logs.ts, sent from a fourth peer to three that each share 100 MiB of logs.
import { join } from 'node:path'
import { KiB, MiB, second } from '../node/limits.ts'
import type { Bench } from './part.ts'
import { elapsedMs, repeated } from './timing.ts'
import { bytesSentDuring } from './wire.ts'

const example = join(import.meta.dirname, '../examples/grep-logs.ts')
const logBytes = 100 * MiB
const linesPerMatch = 5000

function makeLog(): { text: string; matches: number } {
  const lines = []
  for (let bytes = 0; bytes < logBytes; ) {
    const number: number = lines.length + 1
    const time = new Date(number * 37).toISOString()
    const ending = number % linesPerMatch === 0 ? '504 upstream Timeout' : `200 ${number % 900} ms`
    const line = `${time} web[${number % 7919}] GET /api/orders/${number}/items?page=${number % 13} ${ending}\n`
    lines.push(line)
    bytes += line.length
  }
  return { text: lines.join(''), matches: Math.floor(lines.length / linesPerMatch) }
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const log = makeLog()
  const [asker, ...holders] = await lab.network('asker', 'a', 'b', 'c')
  for (const peer of holders) {
    lab.file(`logs-${peer.name}/web.log`, log.text)
    await peer.json('share', 'logs', lab.path(`logs-${peer.name}`))
  }
  const expected = holders.length * log.matches
  const grep = async (): Promise<void> => {
    const args = JSON.stringify({ contains: 'timeout', ignoreCase: true })
    const { result } = await asker.json('run', example, '--args', args, '--wait')
    const found = result.flatMap(
      (row: { value?: { matches: unknown[] } }) => row.value?.matches ?? [],
    ).length
    if (found !== expected) throw new Error(`It found ${found} lines of ${expected}.`)
  }
  const once = async (): Promise<{ bytes: number; ms: number }> => {
    let ms = 0
    const bytes = await bytesSentDuring(lab.peers, async () => {
      ms = await elapsedMs(grep)
    })
    return { bytes, ms }
  }

  const first = await once()
  const later = await repeated(once, 3)
  report.figure(`The first run, which finds ${expected} lines`, 's', [first.ms / second])
  report.figure('  on the wire, with the code', 'KiB', [first.bytes / KiB])
  report.figure(
    'Later runs, whole command',
    's',
    later.map(run => run.ms / second),
  )
  report.figure(
    '  on the wire',
    'KiB',
    later.map(run => run.bytes / KiB),
  )
  const percent = (100 * first.bytes) / (holders.length * log.text.length)
  report.target('Log grep over 3 × 100 MiB', percent, "% of the logs' bytes", { atMost: 1 })
}
