import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { storeLimits } from '../../../limits.ts'
import { addChecksum, firstFormatWithChecksums, formatKey, hasChecksum } from '../checksums.ts'
import type { Changes } from '../disk.ts'
import { batchEnds } from './inspection.ts'
import type { Database } from './opening.ts'

/**
 * Gives checksums to the records of formats 1 and 2. The first batch raises the format, which keeps
 * earlier releases out, and only the last says that all is done. So a crash may come at any point.
 */
export async function addMissingChecksums(
  db: Database,
  write: (stored: Changes, batchEnd: Buffer) => Promise<void>,
): Promise<void> {
  if (db.getSync('')?.equals(batchEnds.checksummed)) return
  const format = db.getSync(formatKey)
  if (format && Number(unpackTrusted(format)) > firstFormatWithChecksums) return
  let batch: Changes = new Map([[formatKey, pack(firstFormatWithChecksums)]])
  let bytes = 0
  let isEmpty = true
  const range = { gt: '', highWaterMarkBytes: storeLimits.scanStepBytes }
  for await (const [key, value] of db.iterator(range)) {
    isEmpty = false
    if (key === formatKey || hasChecksum(value)) continue
    batch.set(key, addChecksum(key, value))
    bytes += key.length + value.length
    if (bytes < storeLimits.copyBatchBytes) continue
    await write(batch, batchEnds.converting)
    batch = new Map()
    bytes = 0
  }
  if (!isEmpty) await write(batch, batchEnds.checksummed)
}
