import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { hashOf, hashSchema } from '../../../../crypto/hash.ts'

/** One that is missing is no damage: a peer fetches those that it lacks. */
export async function* damagedDeliverables(folder: string): AsyncIterable<string> {
  if (!existsSync(folder)) return
  for (const path of await readdir(folder, { recursive: true })) {
    const { data: hash } = hashSchema.safeParse(basename(path))
    if (!hash || hashOf(await readFile(join(folder, path))) === hash) continue
    yield `${join(basename(folder), path)} is damaged. Delete it, and it is fetched again from a peer that has it.`
  }
}
