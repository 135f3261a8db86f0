// `are cp` from disk to disk, hashed at both ends and flushed, beside a stream that does none of that.
import { randomBytes } from 'node:crypto'
import { appendFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { KiB, MiB } from '../node/limits.ts'
import { Floor } from './floor/floor.ts'
import type { Bench } from './part.ts'
import { cpuMsOf, memoryBytesOf } from './process-usage.ts'
import { elapsedMs } from './timing.ts'

const sizeMiB = 200
const smallFiles = 1000
const runs = 3

export async function measure({ lab, report }: Bench): Promise<void> {
  const [a, b] = await lab.network('a', 'b')
  const file = lab.file('from/large', '')
  const grow = (byMiB: number): void => {
    for (let n = 0; n < byMiB; n++) appendFileSync(file, randomBytes(MiB))
  }
  grow(sizeMiB)
  await a.json('share', 'from', dirname(file))
  await b.json('share', 'to', dirname(lab.file('to/keep', '')), '--write', '--to', 'a')
  const copy = async (name: string): Promise<number> => {
    const ms = await elapsedMs(() =>
      a.client.call('cp', { source: `a:from/${name}`, target: 'b:to/' }),
    )
    rmSync(lab.path(`to/${name}`), { recursive: true })
    return ms
  }

  const floor = await Floor.start(lab.folder)
  const [bare, copied, cpu]: [number[], number[], number[]] = [[], [], []]
  try {
    for (let run = 0; run < runs; run++) {
      const [bytes, times] = [256 * KiB, (sizeMiB * MiB) / (256 * KiB)]
      bare.push(await floor.elapsedMs({ work: 'pour', lanes: 1, times, bytes }))
      const before = cpuMsOf(a) + cpuMsOf(b)
      copied.push(await copy('large'))
      cpu.push(cpuMsOf(a) + cpuMsOf(b) - before)
    }
  } finally {
    await floor.stop()
  }
  const bareMs = report.figure(`${sizeMiB} MiB on a bare libp2p stream`, 'ms', bare)
  const copyMs = report.figure(`are cp of ${sizeMiB} MiB`, 'ms', copied)
  report.figure('its CPU time, at both peers', 'ms', cpu)
  report.target(`are cp of ${sizeMiB} MiB`, copyMs / bareMs, '× a bare stream', { atMost: 1.5 })

  const peakMiB = (): number => Math.max(...[a, b].map(peer => memoryBytesOf(peer, 'VmHWM'))) / MiB
  const peak = report.figure("a peer's peak memory", 'MiB', [peakMiB()])
  grow(3 * sizeMiB)
  await copy('large')
  report.target('peak memory with 4 times the bytes', peakMiB() / peak, '×', { atMost: 1.2 })

  for (let n = 0; n < smallFiles; n++) lab.file(`from/small/${n % 20}/${n}`, randomBytes(4 * KiB))
  report.figure(`are cp of ${smallFiles} files of 4 KiB`, 'ms', [await copy('small')])
}
