// libp2p encrypts each yamux frame by itself, and makes a system call for each piece of the result.
// Gathered, a step's frames cost one encryption and one packet. The other side sees no difference.
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'
import { KiB } from '../../limits.ts'
import { type LengthReader, patiently } from './framing.ts'

type Chunk = Parameters<MessageStream['send']>[0]
/** Noise has no option for how it reads the length of a packet. */
type NoiseStream = MessageStream & { decoder: { lengthDecoder: LengthReader } }

const noisePrefixBytes = 2
/** From this size on, waiting for more saves nothing. */
const largeBytes = 16 * KiB
/** Yamux lets a stream send 256 KiB ahead, so it does not miss this much room. */
const owedRoomBytes = 32 * KiB

export function gathering(encrypter: ConnectionEncrypter): ConnectionEncrypter {
  for (const side of ['secureInbound', 'secureOutbound'] as const) {
    const secure = encrypter[side].bind(encrypter)
    encrypter[side] = async (wire, options) => {
      const secured = await secure(wire, options)
      const [send, close] = [wire.send.bind(wire), wire.close.bind(wire)]
      const gatherer = new Gatherer(secured.connection)
      const { decoder } = secured.connection as NoiseStream
      decoder.lengthDecoder = patiently(decoder.lengthDecoder, noisePrefixBytes)
      wire.send = chunk => send(chunk.subarray())
      wire.close = closing => {
        gatherer.flush()
        return close(closing)
      }
      return secured
    }
  }
  return encrypter
}

/** Takes over the stream's `send`. */
class Gatherer {
  private readonly send: MessageStream['send']
  private chunks: Uint8Array[] = []
  private bytes = 0
  private owedRoom = 0
  private isDue = false

  constructor(private readonly stream: MessageStream) {
    this.send = stream.send.bind(stream)
    stream.send = chunk => this.gather(chunk)
  }

  flush(): void {
    const { stream, chunks, bytes } = this
    this.chunks = []
    this.bytes = 0
    this.owedRoom = 0
    this.isDue = false
    if (bytes === 0 || stream.status !== 'open') return
    try {
      this.send(Buffer.concat(chunks, bytes))
    } catch (error) {
      stream.abort(error as Error)
    }
  }

  private gather(chunk: Chunk): boolean {
    if (chunk.byteLength >= largeBytes || this.stream.status !== 'open') {
      this.flush()
      return this.send(chunk)
    }
    this.chunks.push(chunk.subarray())
    this.bytes += chunk.byteLength
    // Yamux gives room back after every frame that it reads. That can wait for the next packet.
    const room = roomGivenBy(chunk)
    this.owedRoom += room ?? 0
    if (this.bytes >= largeBytes) this.flush()
    else if (!this.isDue && (room === undefined || this.owedRoom >= owedRoomBytes)) {
      this.isDue = true
      process.nextTick(() => this.flush())
    }
    return !this.stream.writableNeedsDrain
  }
}

/** A window update with no flags: version 0, type 1, two bytes of flags, the stream and the room. */
function roomGivenBy(chunk: Chunk): number | undefined {
  if (chunk.byteLength !== 12) return undefined
  const header = Buffer.from(chunk.subarray())
  return header.readUInt32BE(0) === 0x00010000 ? header.readUInt32BE(8) : undefined
}
