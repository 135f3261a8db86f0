import { writeFile } from 'node:fs/promises'
import { renameWhenFree } from '../platform/rename.ts'

/** Writes a file that only its user can read, whole or not at all. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  await writeFile(`${path}.new`, text, { mode: 0o600, flush: true })
  await renameWhenFree(`${path}.new`, path)
}
