import { createHash } from 'node:crypto'
import { fileLimits } from '../limits.ts'
import { type Opened, sizeOf } from './confinement.ts'

/** SHA-256, in hex. `queued` runs each read, which overlaps the hashing of the block before. */
export async function hashOfFile(
  file: Opened,
  signal: AbortSignal,
  queued: <T>(read: () => Promise<T>) => Promise<T>,
): Promise<string> {
  const hash = createHash('sha256')
  const blockBytes = Math.min(Math.max(sizeOf(file), 4096), fileLimits.hashBlockBytes)
  let [block, spare] = [Buffer.allocUnsafe(blockBytes), Buffer.allocUnsafe(blockBytes)]
  for (let offset = 0, filled = 0; ; [block, spare] = [spare, block]) {
    signal.throwIfAborted()
    const reading = queued(() => file.handle.read(spare, 0, blockBytes, offset))
    // Lets the queue start the read.
    await null
    hash.update(block.subarray(0, filled))
    filled = (await reading).bytesRead
    if (filled === 0) return hash.digest('hex')
    offset += filled
  }
}
