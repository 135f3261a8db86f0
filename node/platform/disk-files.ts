import { open } from 'node:fs/promises'
import { dirname } from 'node:path'
import { renameWhenFree } from './rename.ts'

/** Resolves once the file would survive a power cut under its new name. */
export async function renameDurably(from: string, to: string): Promise<void> {
  await sync(from, 'r+')
  await renameWhenFree(from, to)
  // Windows cannot sync a folder.
  if (process.platform !== 'win32') await sync(dirname(to), 'r')
}

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags)
  await handle.sync().finally(() => handle.close())
}

export async function readAt(path: string, position: number, length: number): Promise<Uint8Array> {
  const file = await open(path)
  const read = file.read({ buffer: Buffer.allocUnsafe(length), position })
  const { buffer, bytesRead } = await read.finally(() => file.close())
  return buffer.subarray(0, bytesRead)
}
