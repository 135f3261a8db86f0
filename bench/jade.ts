// JADE's figures from this same sitting. It neither stores, signs, encrypts nor sandboxes.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { sharedFolder } from '../test/shared-folder.ts'
import type { Bench } from './part.ts'

/** Medians. */
export interface JadeSpeed {
  smallHopMs: number
  largeHopMs: number
  hopsPerSecond: number
  roundTripMs: number
  messagesPerSecond: number
}

/** Half the baseline's own times, so that the whole benchmark stays short. */
const durations = { WARM_MS: '45000', RUN_MS: '2000' }

/** Takes about two minutes. Two JVMs, one of them the agents' home, as with ARE's two peers. */
export async function measureJadeSpeed(bench: Bench): Promise<JadeSpeed | undefined> {
  const runs = await runBaseline(bench, 'main_and_one_container')
  if (!runs) return undefined
  const { report } = bench
  return {
    smallHopMs: report.figure('JADE: one hop, 1 KiB', 'ms', runs('hop_1KiB_ms')),
    largeHopMs: report.figure('JADE: one hop, 1 MiB', 'ms', runs('hop_1MiB_ms')),
    hopsPerSecond: report.figure('JADE: hops of 50 agents', '/s', runs('hops_per_s_50_agents')),
    roundTripMs: report.figure('JADE: message round trip', 'ms', runs('rtt_mean_ms')),
    messagesPerSecond: report.figure('JADE: one-way messages', '/s', runs('one_way_msgs_per_s')),
  }
}

export async function measureJadeMemory(bench: Bench): Promise<void> {
  const runs = await runBaseline(bench, 'memory_and_start')
  if (!runs) return
  bench.report.figure('JADE: start of the main container', 'ms', runs('main_start_ms'))
  bench.report.figure('JADE: each of 10,000 idle agents', 'KiB', runs('KiB_per_agent_at_10000'))
}

/** Returns a way to look up the runs of a measure. */
async function runBaseline(
  { jade, report }: Bench,
  part: string,
): Promise<((measure: string) => number[]) | undefined> {
  if (!jade) {
    report.skip('JADE', 'name the folder of its classes with --jade.')
    return undefined
  }
  const script = join(sharedFolder, 'jade-baseline/run.sh')
  const env = { ...durations, ...process.env }
  const { stdout } = await promisify(execFile)(script, [jade, part], { env })
  const measures = JSON.parse(stdout)[part]
  if (measures.error) throw new Error(`JADE's baseline failed: ${measures.error}`)
  return measure => measures[measure].runs
}
