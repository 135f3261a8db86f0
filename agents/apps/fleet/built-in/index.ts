// The journey behind `are facts`, `are each` and `are exec`.
import type { Host, Trip } from 'are-agents/agent'
import { type AcrossArgs, functionOf, type Work } from '../formats/across.ts'

export const facts = (host: Host): unknown => host.system()

export function exec(host: Host, work: Work & { kind: 'exec' }): unknown {
  return host.exec(work.command, work.args, { cwd: work.cwd, timeoutMs: work.timeoutMs })
}

export async function each(host: Host, { expression }: Work & { kind: 'each' }): Promise<unknown> {
  const value = await new Function(`return ${functionOf(expression)}`)()(host)
  if (!(Symbol.asyncIterator in Object(value))) return value
  const items = []
  for await (const item of value) items.push(item)
  return items
}

/** Emits a row for each of `peers`, since all together may be too large for a result. */
export default async function across(trip: Trip, args: AcrossArgs): Promise<unknown> {
  const { work } = args
  const step = { facts, exec, each }[work.kind] as (host: Host, work: Work) => unknown
  const native = work.kind === 'each' && work.native === true
  const rowOf = async (peer: string, timeoutMs?: number): Promise<unknown> =>
    (await trip.each([peer], step, work, { native, ...(timeoutMs && { timeoutMs }) }))[0]
  if ('peer' in args) return rowOf(args.peer, args.patienceMs)
  await Promise.all(args.peers.map(async peer => trip.emit(await rowOf(peer))))
  return undefined
}
