import { existsSync } from 'node:fs'
import { copyFile, link, mkdir, mkdtemp, open, readdir, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join, relative } from 'node:path'
import { create } from 'tar'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { storeLimits } from '../limits.ts'
import { renameWhenFree } from '../platform/rename.ts'
import { type Changes, everyKey } from '../platform/store/disk.ts'
import { openLevelDisk } from '../platform/store/level-disk.ts'
import type { Store } from '../platform/store/store.ts'
import {
  type Checked,
  checkCopy,
  type KeepsFiles,
  label,
  partsOf,
  requireSoundFiles,
  unpackChecked,
} from './backup-check.ts'
import { readKeys } from './keys.ts'
import { type Home, homeAt } from './layout.ts'

const salvageStep = 'The rest is whole, and `are restore --salvage` restores it.'

/**
 * Writes the peer as it stands at one instant, while it goes on running. `mark` joins the copy.
 * The caller keeps the files in the applications' folders from being deleted meanwhile.
 */
export async function writeBackup(
  home: Home,
  store: Store,
  file: string,
  mark: [key: string, value: Uint8Array],
  apps: readonly KeepsFiles[],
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
    await readKeys(home, store)
    copy = homeAt(await mkdtemp(join(home.scratch, 'backup-')))
    await copyFile(home.peerKey, copy.peerKey)
    await copyFile(home.ownerKey, copy.ownerKey)
    if (existsSync(home.config)) await copyFile(home.config, copy.config)
    // Files may come and go while the store is copied. Their applications drop the extra ones.
    await linkFolders(home, copy, apps)
    await copyStore(store, copy.store, mark)
    await linkFolders(home, copy, apps)
    // A damaged table may have hidden records from the copy.
    await store.verify()
    const step = 'No backup was written. Mend them, and try again.'
    requireSoundFiles(await checkCopy(copy, apps), 'This peer', step)
    await writeFile(join(copy.folder, label), '{"format":1}\n')
    const names = [...(await heldBy(copy)), label]
    await writeFile(output, create({ cwd: copy.folder, gzip: { level: 1 }, portable: true }, names))
    await output.sync()
    return { sizeBytes: (await output.stat()).size }
  } catch (error) {
    await rm(file, { force: true })
    if (error instanceof AreError) throw error
    throw new AreError(
      'disk',
      `The backup could not be written: ${messageOf(error)}. Check the free space.`,
    )
  } finally {
    await output.close()
    if (copy) await rm(copy.folder, { recursive: true, force: true })
  }
}

/** Unpacks it into a temporary folder that only this user can read. */
export async function verifyBackup(
  file: string,
  apps: readonly KeepsFiles[],
): Promise<Omit<Checked, 'damagedFiles'>> {
  requireFile(file)
  const copy = homeAt(await mkdtemp(join(tmpdir(), 'are-verify-')))
  try {
    const checked = await unpackChecked(file, copy, apps)
    requireSoundFiles(checked, file, salvageStep)
    return { name: checked.name, records: checked.records }
  } finally {
    await rm(copy.folder, { recursive: true, force: true })
  }
}

/** `salvage` lets applications' files be damaged. It gives what is wrong with those. */
export async function restoreBackup(
  file: string,
  home: Home,
  apps: readonly KeepsFiles[],
  { salvage = false } = {},
): Promise<string[]> {
  if (partsOf(home).some(existsSync)) throw notEmpty(home)
  requireFile(file)
  await mkdir(home.scratch, { recursive: true, mode: 0o700 })
  const copy = homeAt(await mkdtemp(join(home.scratch, 'restore-')))
  try {
    const checked = await unpackChecked(file, copy, apps)
    if (!salvage) requireSoundFiles(checked, file, salvageStep)
    const names = await heldBy(copy)
    const taken = names.find(
      name => name !== basename(home.config) && existsSync(join(home.folder, name)),
    )
    if (taken) throw notEmpty(home)
    for (const name of names) await renameWhenFree(join(copy.folder, name), join(home.folder, name))
    return checked.damagedFiles
  } finally {
    await rm(home.scratch, { recursive: true, force: true })
  }
}

async function copyStore(store: Store, folder: string, mark: [string, Uint8Array]): Promise<void> {
  const disk = await openLevelDisk(folder)
  try {
    let batch: Changes = new Map([mark])
    let bytes = 0
    for await (const [key, value] of store.scan(everyKey)) {
      batch.set(key, value)
      bytes += key.length + value.length
      if (bytes < storeLimits.copyBatchBytes) continue
      await disk.write(batch)
      batch = new Map()
      bytes = 0
    }
    await disk.write(batch)
  } finally {
    await disk.close()
  }
}

function requireFile(file: string): void {
  if (!existsSync(file)) throw new AreError('not-found', `${file} does not exist.`)
}

function notEmpty(home: Home): AreError {
  const message = `${home.folder} already holds a peer. Restore into a new folder with --home, or move this one away first.`
  return new AreError('conflict', message)
}

async function heldBy(copy: Home): Promise<string[]> {
  return (await readdir(copy.folder)).filter(name => name !== label)
}

async function linkFolders(home: Home, copy: Home, apps: readonly KeepsFiles[]): Promise<void> {
  const folders = apps.flatMap(app => app.backedUp ?? [])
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
