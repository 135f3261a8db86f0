import type { Stream } from '@libp2p/interface'
import { LengthPrefixedDecoder } from '@libp2p/utils'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'

type Chunk = Parameters<LengthPrefixedDecoder['decode']>[0]
type LengthReader = (data: Chunk) => number

/** A frame follows its length, a 32-bit big-endian number. */
export const prefixBytes = 4

/** Throws a `RangeError` while the prefix is incomplete, which tells libp2p's readers to wait. */
export function lengthReader(limitBytes: number): LengthReader {
  return data => {
    if (data.byteLength < prefixBytes) throw new RangeError('The length has not come yet.')
    const length = Buffer.from(data.subarray(0, prefixBytes)).readUInt32BE()
    if (length === 0) throw new Rejection('A frame is empty.')
    if (length > limitBytes) {
      throw new Rejection(`A frame of ${length} bytes is over the limit of ${limitBytes}.`)
    }
    return length
  }
}

/**
 * A decoder meets an incomplete prefix after every frame, and throwing is dear. Any length makes it
 * wait just as well, and it asks again when more has come.
 */
function patiently(read: LengthReader, bytes: number): LengthReader {
  return data => (data.byteLength < bytes ? 0 : read(data))
}

/** Cuts the chunks of a channel's stream into frames. */
export function frameDecoder(): LengthPrefixedDecoder {
  return new LengthPrefixedDecoder({
    lengthDecoder: patiently(lengthReader(networkLimits.frameBytes), prefixBytes),
    encodingLength: () => prefixBytes,
    maxDataLength: networkLimits.frameBytes,
    // One chunk may end a frame and begin the next.
    maxBufferSize: 2 * networkLimits.frameBytes,
  })
}

export function prefixOf(frame: Uint8Array): Uint8Array {
  const prefix = Buffer.allocUnsafe(prefixBytes)
  prefix.writeUInt32BE(frame.length)
  return prefix
}

export function requireRoom(unsentBytes: number, frame: Uint8Array): void {
  if (unsentBytes + frame.length <= networkLimits.unsentBytes) return
  throw new Rejection(`More than ${networkLimits.unsentBytes} bytes wait to be sent.`)
}

/** For small frames. Those of channels go through a `FrameWriter`. */
export function writeFrame(stream: Stream, frame: Uint8Array): void {
  requireRoom(stream.writeBufferLength, frame)
  stream.send(Buffer.concat([prefixOf(frame), frame]))
}
