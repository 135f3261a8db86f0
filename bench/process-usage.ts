// What a process uses, by the word of Linux.
import { readdirSync, readFileSync } from 'node:fs'
import { KiB } from '../node/limits.ts'

interface Running {
  ready: { pid: number }
}

const msPerTick = 10

function procFile({ ready }: Running, name: string): string {
  return readFileSync(`/proc/${ready.pid}/${name}`, 'utf8')
}

/** Of all its threads. */
export function cpuMsOf(peer: Running): number {
  const [user, system] = procFile(peer, 'stat').split(') ')[1]?.split(' ').slice(11, 13) ?? []
  return (Number(user) + Number(system)) * msPerTick
}

/** `VmRSS` is all that is resident, `VmHWM` its peak, and `RssAnon` the part that no file backs. */
export function memoryBytesOf(peer: Running, kind: 'VmRSS' | 'VmHWM' | 'RssAnon'): number {
  return Number(new RegExp(`${kind}:\\s*(\\d+)`).exec(procFile(peer, 'status'))?.[1]) * KiB
}

/** Files, sockets and the like. */
export function handlesOf({ ready }: Running): number {
  return readdirSync(`/proc/${ready.pid}/fd`).length
}
