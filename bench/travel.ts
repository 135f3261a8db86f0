// Hops and mail between two peers.
import { join } from 'node:path'
import { KiB, MiB } from '../node/limits.ts'
import { measureJadeSpeed } from './jade.ts'
import type { Bench } from './part.ts'
import { elapsedMs, repeated } from './timing.ts'

export async function measure(bench: Bench): Promise<void> {
  const { lab, report } = bench
  const [a, b] = await lab.network('a', 'b')
  const resultOf = async (file: string, args: object): Promise<number> =>
    a.result(await a.launch(join(import.meta.dirname, 'agents', file), { args }))
  const hopMs = async (hops: number, stateBytes: number): Promise<number> =>
    (await resultOf('shuttle.ts', { to: b.name, hops, stateBytes })) / hops
  const crowd = (): Promise<unknown> =>
    Promise.all(Array.from({ length: 50 }, () => hopMs(40, KiB)))
  const crowdRate = async (): Promise<number> => 2_000_000 / (await elapsedMs(crowd))
  const trips = 300
  const tripMs = async (): Promise<number> =>
    (await resultOf('pinger.ts', { at: b.name, trips })) / trips

  const smallHopMs = report.figure('One hop, 1 KiB', 'ms', await repeated(() => hopMs(300, KiB)))
  report.figure('One hop, 1 MiB', 'ms', await repeated(() => hopMs(20, MiB)))
  const rate = report.figure('Hops of 50 agents', '/s', await repeated(crowdRate))
  report.figure('Message round trip', 'ms', await repeated(tripMs))

  const jade = await measureJadeSpeed(bench)
  report.target('One hop, 1 KiB', jade && smallHopMs / jade.smallHopMs, '× JADE', { atMost: 4 })
  report.target('Hops of 50 agents', jade && rate / jade.hopsPerSecond, '× JADE', { atLeast: 0.35 })
}
