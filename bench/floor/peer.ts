// One process of the floor: bare libp2p and LevelDB, doing only what durability demands.
import '../../node/platform/polyfill.ts'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { noise } from '@chainsafe/libp2p-noise'
import { yamux } from '@chainsafe/libp2p-yamux'
import type { Stream } from '@libp2p/interface'
import { tcp } from '@libp2p/tcp'
import { type LengthPrefixedStream, lpStream } from '@libp2p/utils'
import { multiaddr } from '@multiformats/multiaddr'
import { ClassicLevel } from 'classic-level'
import { createLibp2p } from 'libp2p'

/** `lanes` run at once, and each does its work `times` in a row. */
export interface Order {
  work: keyof typeof works | 'pour'
  to: string
  lanes: number
  times: number
  bytes: number
}

const protocol = '/floor/1.0.0'
const pourProtocol = '/floor/pour/1.0.0'
const synced = { sync: true }
/** A frame of one byte is only answered. Any other is stored first. */
const knock = Uint8Array.of(0)

const db = new ClassicLevel<string, Uint8Array>(process.argv[2] as string, {
  valueEncoding: 'view',
})
const node = await createLibp2p({
  addresses: { listen: ['/ip4/127.0.0.1/tcp/0'] },
  transports: [tcp()],
  connectionEncrypters: [noise()],
  streamMuxers: [yamux()],
})

async function roundTrip(lane: LengthPrefixedStream, frame: Uint8Array): Promise<void> {
  await lane.write(frame)
  await lane.read()
}

const works = {
  /** Freeze, offer, hand over to a receiver that stores it, and drop the copy. */
  async hop(lane: LengthPrefixedStream, key: string, state: Uint8Array): Promise<void> {
    await db.put(key, state, synced)
    await roundTrip(lane, knock)
    await roundTrip(lane, state)
    await db.del(key, synced)
  },
  /** The sender stores it, and the receiver stores it and confirms. */
  async message(lane: LengthPrefixedStream, key: string, content: Uint8Array): Promise<void> {
    await db.put(key, content, synced)
    await roundTrip(lane, content)
  },
}

async function serve(stream: Stream): Promise<void> {
  const lane = lpStream(stream)
  for (;;) {
    const frame = await lane.read()
    if (frame.length > knock.length) await db.put(stream.id, frame.subarray(), synced)
    await lane.write(knock)
  }
}

/** From memory to nowhere: no disk, no hash and no frames. The receiver closes once it has it all. */
async function pour({ to, times, bytes }: Order): Promise<number> {
  const stream = await node.dialProtocol(multiaddr(to), pourProtocol)
  const block = randomBytes(bytes)
  const startedAt = performance.now()
  const taken = once(stream, 'remoteCloseWrite')
  for (let done = 0; done < times; done++) if (!stream.send(block)) await once(stream, 'drain')
  await stream.close()
  await taken
  return performance.now() - startedAt
}

function drop(stream: Stream): void {
  stream.addEventListener('message', () => {})
  stream.addEventListener('remoteCloseWrite', () => void stream.close())
}

/** Returns the milliseconds that it took. */
async function carryOut(order: Order): Promise<number> {
  const { work, to, lanes, times, bytes } = order
  if (work === 'pour') return pour(order)
  const open = (): Promise<Stream> =>
    node.dialProtocol(multiaddr(to), protocol, { maxOutboundStreams: lanes })
  const streams: Stream[] = []
  while (streams.length < lanes) streams.push(await open())
  const content = randomBytes(bytes)
  const run = async (stream: Stream): Promise<void> => {
    const lane = lpStream(stream)
    for (let done = 0; done < times; done++) await works[work](lane, stream.id, content)
  }
  const startedAt = performance.now()
  await Promise.all(streams.map(run))
  const elapsedMs = performance.now() - startedAt
  for (const stream of streams) stream.abort(new Error('The run is over'))
  return elapsedMs
}

// A lane ends when its reader meets the reset.
await node.handle(protocol, stream => serve(stream).catch(() => {}), { maxInboundStreams: 1000 })
await node.handle(pourProtocol, drop)
process.on('message', async (order: Order) => process.send?.(await carryOut(order)))
process.on('disconnect', () => process.exit())
process.send?.(String(node.getMultiaddrs()[0]))
