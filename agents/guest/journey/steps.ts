// `at`, `each` and `map`. The kernel sees single attempts: retries and the choice of peer are here.

import { errorOf } from '../../formats/error-record.ts'
import type { StepEnd } from '../../formats/journey.ts'
import { decodeInSandbox } from '../../formats/state-codec.ts'
import type { Encoded, TurnError } from '../../formats/turn.ts'
import type { Row } from '../../sdk/journey.ts'
import type { Body } from './body.ts'
import { NativePromise } from './context.ts'

export interface StepCall {
  exportName: string
  origin: Error
  timeoutMs: number | undefined
  retries: number
  backoffMs: number
  native: boolean
  /** It starts again by itself when it is cut off, whatever it had changed. */
  isRepeatable?: boolean
}

interface Placement {
  take(): { peer: string; isMovable?: boolean }
  /** Returns whether another peer is left to try. */
  release(peer: string, isLost: boolean): boolean
}

const longestBackoffMs = 60_000
/** How long `map` passes over a peer that it has lost. */
const shunMs = 30_000

export function at(body: Body, call: StepCall, peer: string, input: Encoded): Promise<unknown> {
  return attempts(body, call, input, { take: () => ({ peer }), release: () => false })
}

/** For a supplied step. Each attempt is where the journey is by then, so none waits for a peer. */
export function supplied(body: Body, call: StepCall, input: Encoded): Promise<unknown> {
  const placement = { take: () => ({ peer: body.tape.record.here }), release: () => false }
  return attempts(body, { ...call, isRepeatable: true }, input, placement)
}

export function each(
  body: Body,
  call: StepCall,
  peers: string[],
  input: Encoded,
  concurrency: number,
): Promise<Row<unknown>[]> {
  return inLanes(peers, concurrency, peer =>
    at(body, call, peer, input).then(
      value => ({ peer, value }),
      ({ message, code }) => ({ peer, error: { message, ...(code !== undefined && { code }) } }),
    ),
  )
}

export function map(
  body: Body,
  call: StepCall,
  peers: string[],
  inputs: Encoded[],
  concurrency: number,
): Promise<unknown[]> {
  const pool = new Pool(body, peers)
  return inLanes(inputs, concurrency, input => attempts(body, call, input, pool.placement()))
}

async function attempts(
  body: Body,
  { exportName, origin, timeoutMs, native, retries, backoffMs, isRepeatable }: StepCall,
  input: Encoded,
  placement: Placement,
): Promise<unknown> {
  let place: string | undefined
  for (let attempt = 1, retried = 0; ; ) {
    const order = { exportName, input, attempt, timeoutMs, native, ...placement.take() }
    const [end, firstWait] = await body.order(order, place, origin)
    const mayMove = placement.release(order.peer, end.ending === 'lost')
    if (end.ending === 'returned') return decodeInSandbox(end.data)
    place = firstWait
    attempt = end.attempt + 1
    const error = thrownBy(end, origin)
    if (isRepeatable && end.ending === 'lost') continue
    if (mayMove && error.code === 'unreachable') continue
    if (error.code === 'forbidden' || retried >= retries) throw error
    await body.pause(Math.min(backoffMs * 2 ** retried++, longestBackoffMs), origin)
  }
}

/** Its stack goes on from the step into the body. */
function thrownBy({ data, peer }: StepEnd, origin: Error): Error & { code?: unknown } {
  const record: TurnError = JSON.parse(data)
  const frames = record.stack.replace(/^at /gm, '    at ')
  return Object.assign(errorOf(record), { peer, stack: `${frames}\n${origin.stack}` })
}

async function inLanes<Item, Value>(
  items: Item[],
  lanes: number,
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = new Array(items.length).fill(undefined)
  let next = 0
  const lane = async (): Promise<void> => {
    try {
      for (let index = next++; index < items.length; index = next++)
        values[index] = await work(items[index] as Item)
    } finally {
      next = items.length
    }
  }
  await NativePromise.all(Array.from({ length: Math.min(lanes, items.length) }, lane))
  return values
}

/** The peers of one `map`, with what each is doing. */
class Pool {
  private readonly running: Map<string, number>
  private readonly lostAt = new Map<string, number>()

  constructor(
    private readonly body: Body,
    peers: string[],
  ) {
    this.running = new Map(peers.map(peer => [peer, 0]))
  }

  /** For one input. With no sound peer left it waits for one as `at` would, and then gives up. */
  placement(): Placement {
    let isLastResort = false
    return {
      take: () => {
        const all = [...this.running.keys()]
        const reachable = this.reachable()
        const sound = reachable.filter(peer => !this.isShunned(peer))
        isLastResort = sound.length === 0
        const choice = [sound, reachable, all].find(peers => peers.length > 0) as string[]
        const load = (peer: string): number => this.running.get(peer) ?? 0
        const peer = choice.reduce((best, other) => (load(other) < load(best) ? other : best))
        this.running.set(peer, load(peer) + 1)
        return { peer, isMovable: !isLastResort }
      },
      release: (peer, isLost) => {
        this.running.set(peer, (this.running.get(peer) ?? 1) - 1)
        if (isLost) this.lostAt.set(peer, this.body.now())
        else this.lostAt.delete(peer)
        return isLost && !isLastResort
      },
    }
  }

  private reachable(): string[] {
    const known = this.body.knownPeers().filter(peer => peer.reachable)
    const names = new Set(known.map(({ name }) => name.toLowerCase()))
    return [...this.running.keys()].filter(peer => names.has(peer.toLowerCase()))
  }

  private isShunned(peer: string): boolean {
    return Math.abs(this.body.now() - (this.lostAt.get(peer) ?? -Infinity)) < shunMs
  }
}
