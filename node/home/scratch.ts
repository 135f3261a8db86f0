import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { join } from 'node:path'

/** Lends the work a new folder in the home's scratch space. */
export async function inScratch<T>(
  home: { scratch: string },
  work: (folder: string) => Promise<T>,
): Promise<T> {
  await mkdir(home.scratch, { recursive: true })
  const folder = await mkdtemp(join(home.scratch, 'work-'))
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }))
}
