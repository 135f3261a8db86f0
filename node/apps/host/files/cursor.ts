import { createHash } from 'node:crypto'
import type { Cursor } from '../../../../agents/apps/host/sdk/files.ts'
import { fileLimits } from '../limits.ts'
import { modifiedAtOf, type Opened, readRange, sizeOf } from './confinement.ts'
import type { Place } from './split-lines.ts'

const { markBytes } = fileLimits

/** A place in a gzip file counts unpacked bytes, so only the file's first bytes can mark it. */
export async function cursorAt(file: Opened, place: Place, isPacked = false): Promise<Cursor> {
  const { offset, line, afterReturn } = place
  const head = Math.min(sizeOf(file), markBytes)
  const mark = await markOf(file, head, isPacked ? 0 : offset)
  return {
    ...{ offset, line, inode: inodeOf(file), head, mark, modifiedAt: modifiedAtOf(file) },
    ...(afterReturn && { afterReturn }),
    ...(isPacked && { isPacked }),
  }
}

/** Whether the file holds what the cursor has seen. Inodes are reused, so only content can tell. */
export async function fits(file: Opened, cursor: Cursor): Promise<boolean> {
  const { head, mark } = cursor
  const offset = cursor.isPacked ? 0 : cursor.offset
  return sizeOf(file) >= Math.max(head, offset) && (await markOf(file, head, offset)) === mark
}

/** Without the device, whose number may change at a reboot. */
export function inodeOf({ stats }: Opened): string {
  return String(stats.ino)
}

/** A hash of the file's first bytes, and of those just before the offset. */
async function markOf(file: Opened, head: number, offset: number): Promise<string> {
  const before = Math.min(offset, markBytes)
  return createHash('sha256')
    .update(await readRange(file, 0, head))
    .update(await readRange(file, offset - before, before))
    .digest('base64url')
    .slice(0, 22)
}
