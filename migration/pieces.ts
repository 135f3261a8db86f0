// Content-defined chunking with a gear hash, as in FastCDC. A cut depends only on the 32 bytes before
// it, so an insertion changes the pieces around it and leaves the others as they were.
import { z } from 'zod'
import { hashOf, hashSchema } from '../crypto/hash.ts'

const leastBytes = 32 * 1024
export const longestPieceBytes = 64 * 1024
/** One place in 16,384 is a cut. The high bits depend on the most bytes. */
const cutMask = -1 << 18
const gear = Int32Array.from({ length: 256 }, (_, byte) =>
  Number.parseInt(hashOf(String(byte)).slice(0, 8), 16),
)

/** Data up to this size has no more pieces than an offer may list. */
export const longestListedBytes = 1024 * leastBytes

export const piecesSchema = z
  .array(z.object({ hash: hashSchema, length: z.int().positive().max(longestPieceBytes) }))
  .max(longestListedBytes / leastBytes)

export type Pieces = z.infer<typeof piecesSchema>

export function piecesOf(data: Uint8Array): Pieces {
  const pieces: Pieces = []
  for (let start = 0; start < data.length; ) {
    const end = cutAfter(data, start)
    pieces.push({ hash: hashOf(data.subarray(start, end)), length: end - start })
    start = end
  }
  return pieces
}

export function withOffsets<T extends { length: number }>(pieces: T[]): (T & { offset: number })[] {
  let end = 0
  return pieces.map(piece => {
    end += piece.length
    return { ...piece, offset: end - piece.length }
  })
}

function cutAfter(data: Uint8Array, start: number): number {
  const limit = Math.min(start + longestPieceBytes, data.length)
  let rolling = 0
  for (let at = start + leastBytes - 32; at < limit; at++) {
    rolling = ((rolling << 1) + (gear[data[at] as number] as number)) | 0
    if ((rolling & cutMask) === 0 && at >= start + leastBytes) return at
  }
  return limit
}
