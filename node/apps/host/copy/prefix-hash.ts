import { createHash, type Hash } from 'node:crypto'
import type { FileHandle } from 'node:fs/promises'
import { copyLimits } from './limits.ts'
import type { Source } from './sides.ts'

/** SHA-256 of a file's first bytes, or of all that a shorter file has. More can be added to it. */
export async function hashOfPrefix(
  { queued }: Pick<Source, 'queued'>,
  file: FileHandle,
  sizeBytes: number,
  signal: AbortSignal,
): Promise<Hash> {
  const hash = createHash('sha256')
  const block = Buffer.allocUnsafe(Math.min(sizeBytes, copyLimits.blockBytes))
  for (let offset = 0; offset < sizeBytes; ) {
    signal.throwIfAborted()
    const length = Math.min(block.length, sizeBytes - offset)
    const { bytesRead } = await queued(() => file.read(block, 0, length, offset))
    if (bytesRead === 0) break
    hash.update(block.subarray(0, bytesRead))
    offset += bytesRead
  }
  return hash
}
