import { existsSync, readFileSync } from 'node:fs'
import type { PeerProcess } from '../test/end-to-end/processes.ts'

export function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN
}

/** Of all its threads. Only Linux tells it of another process. */
function cpuMsOf(peer: PeerProcess): number {
  const file = `/proc/${peer.ready.pid}/stat`
  if (!existsSync(file)) return Number.NaN
  const [user, system] = readFileSync(file, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? []
  return (Number(user) + Number(system)) * 10
}

export async function timed(
  peer: PeerProcess,
  work: () => Promise<unknown>,
): Promise<{ wallMs: number; cpuMs: number }> {
  const before = { wallMs: performance.now(), cpuMs: cpuMsOf(peer) }
  await work()
  return { wallMs: performance.now() - before.wallMs, cpuMs: cpuMsOf(peer) - before.cpuMs }
}
