import { existsSync } from 'node:fs'
import { copyFile, link, mkdir, mkdtemp, open, readdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import { create, extract } from 'tar'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { MiB } from '../limits.ts'
import { renameWhenFree } from '../platform/rename.ts'
import type { Changes } from '../platform/store/disk.ts'
import { openLevelDisk } from '../platform/store/level-disk.ts'
import type { Store } from '../platform/store/store.ts'
import { type Home, homeAt } from './layout.ts'

/** Comes last in the archive, so one that is cut short lacks it. */
const label = 'are-backup.json'

const partsOf = (home: Home): string[] => [home.peerKey, home.ownerKey, home.store]

/**
 * Writes the peer as it stands at one instant, while it goes on running. `mark` joins the copy.
 * The caller keeps the files in the applications' `folders` from being deleted meanwhile.
 */
export async function writeBackup(
  home: Home,
  store: Store,
  file: string,
  mark: [key: string, value: Uint8Array],
  folders: string[],
): Promise<{ sizeBytes: number }> {
  await mkdir(home.scratch, { recursive: true })
  const output = await open(file, 'wx', 0o600).catch(error => {
    const fault = hasCode(error, 'EEXIST')
      ? 'exists already'
      : `cannot be written (${messageOf(error)})`
    throw new AreError('conflict', `${file} ${fault}. Name a new file.`)
  })
  let copy: Home | undefined
  try {
    copy = homeAt(await mkdtemp(join(home.scratch, 'backup-')))
    await copyFile(home.peerKey, copy.peerKey)
    await copyFile(home.ownerKey, copy.ownerKey)
    if (existsSync(home.config)) await copyFile(home.config, copy.config)
    // Files may come and go while the store is copied. Their applications drop the extra ones.
    await linkFolders(home, copy, folders)
    await copyStore(store, copy.store, mark)
    await linkFolders(home, copy, folders)
    await writeFile(join(copy.folder, label), '{"format":1}\n')
    const names = [...(await heldBy(copy)), label]
    await writeFile(output, create({ cwd: copy.folder, gzip: { level: 1 }, portable: true }, names))
    await output.sync()
    return { sizeBytes: (await output.stat()).size }
  } catch (error) {
    await rm(file, { force: true })
    throw new AreError(
      'disk',
      `The backup could not be written: ${messageOf(error)}. Check the free space.`,
    )
  } finally {
    await output.close()
    if (copy) await rm(copy.folder, { recursive: true, force: true })
  }
}

export async function restoreBackup(file: string, home: Home): Promise<void> {
  if (partsOf(home).some(existsSync)) throw notEmpty(home)
  if (!existsSync(file)) throw new AreError('not-found', `${file} does not exist.`)
  await mkdir(home.scratch, { recursive: true, mode: 0o700 })
  const copy = homeAt(await mkdtemp(join(home.scratch, 'restore-')))
  try {
    const refusal = (fault: string): AreError =>
      new AreError(
        'invalid',
        `${file} is not a whole backup (${fault}). Name a file that \`are backup\` wrote.`,
      )
    try {
      // The asynchronous form goes on writing after it has failed, into a folder that is being removed.
      extract({ file, cwd: copy.folder, strict: true, preserveOwner: false, sync: true })
    } catch (error) {
      throw refusal(messageOf(error))
    }
    const missing = [...partsOf(copy), join(copy.folder, label)].find(part => !existsSync(part))
    if (missing) throw refusal(`it lacks ${basename(missing)}`)
    const names = await heldBy(copy)
    const taken = names.find(
      name => name !== basename(home.config) && existsSync(join(home.folder, name)),
    )
    if (taken) throw notEmpty(home)
    for (const name of names) await renameWhenFree(join(copy.folder, name), join(home.folder, name))
  } finally {
    await rm(home.scratch, { recursive: true, force: true })
  }
}

async function copyStore(store: Store, folder: string, mark: [string, Uint8Array]): Promise<void> {
  const disk = await openLevelDisk(folder)
  try {
    let batch: Changes = new Map([mark])
    let bytes = 0
    for await (const [key, value] of store.scan({ gte: '', lt: '\u{10ffff}' })) {
      batch.set(key, value)
      bytes += key.length + value.length
      if (bytes < 4 * MiB) continue
      await disk.write(batch)
      batch = new Map()
      bytes = 0
    }
    await disk.write(batch)
  } finally {
    await disk.close()
  }
}

function notEmpty(home: Home): AreError {
  const message = `${home.folder} already holds a peer. Restore into a new folder with --home, or move this one away first.`
  return new AreError('conflict', message)
}

async function heldBy(copy: Home): Promise<string[]> {
  return (await readdir(copy.folder)).filter(name => name !== label)
}

async function linkFolders(home: Home, copy: Home, folders: string[]): Promise<void> {
  for (const name of folders.filter(name => existsSync(join(home.folder, name))))
    await linkFiles(join(home.folder, name), join(copy.folder, name))
}

async function linkFiles(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true })
  for (const entry of await readdir(from, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue
    const source = join(entry.parentPath, entry.name)
    const target = join(to, relative(from, source))
    await mkdir(dirname(target), { recursive: true })
    await link(source, target).catch(error => {
      if (!hasCode(error, 'ENOENT') && !hasCode(error, 'EEXIST')) throw error
    })
  }
}
