// Fills a folder wholly or not at all.
import { randomUUID } from 'node:crypto'
import { access, constants, mkdir, readdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { AreError, hasCode, messageOf } from '../../../../errors.ts'
import { renameWhenFree } from '../../../../platform/rename.ts'

/** Says whether it exists. */
export async function checkFolder(out: string): Promise<boolean> {
  try {
    const folder = await nearestExisting(out)
    if (folder === out && (await readdir(out)).length > 0) throw notEmpty(out)
    await access(folder, constants.W_OK)
    return folder === out
  } catch (error) {
    throw explained(error, out)
  }
}

export async function fillFolder(
  out: string,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  // A folder that exists is kept, since it may be a link, a mount or a shell's own.
  const exists = await checkFolder(out)
  const parent = exists ? out : await nearestExisting(out)
  const draft = join(parent, `.are-mine-${randomUUID()}`)
  try {
    await mkdir(draft)
    await fill(draft)
    if (exists) await moveUp(draft, out)
    else {
      await mkdir(dirname(out), { recursive: true })
      await renameWhenFree(draft, out)
    }
  } catch (error) {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 })
    throw explained(error, out)
  }
}

async function moveUp(draft: string, out: string): Promise<void> {
  if ((await readdir(out)).length > 1) throw notEmpty(out)
  for (const name of await readdir(draft)) await renameWhenFree(join(draft, name), join(out, name))
  await rmdir(draft)
}

async function nearestExisting(path: string): Promise<string> {
  try {
    await access(path)
    return path
  } catch (error) {
    if (!hasCode(error, 'ENOENT') || dirname(path) === path) throw error
    return nearestExisting(dirname(path))
  }
}

function notEmpty(out: string): AreError {
  return new AreError('conflict', `${out} is not empty. Name a new or empty folder.`)
}

function explained(error: unknown, out: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error
  if (hasCode(error, 'ENOTEMPTY')) return notEmpty(out)
  if (hasCode(error, 'ENOTDIR')) {
    return new AreError('conflict', `${out} is not a folder. Name a new or empty folder.`)
  }
  const message = `Cannot write ${out} (${messageOf(error)}). Check its permissions and free space.`
  return new AreError('disk', message)
}
