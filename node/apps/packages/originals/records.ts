// What package managers wrote down of the folders that they installed.
import { existsSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { messageOf } from '../../../errors.ts'
import { type Locked, type Lockfile, readLockfile } from '../lockfile/lockfile.ts'
import { idOf } from '../warehouse/component.ts'

export interface ProjectRecords {
  folder: string
  /** The most telling first. */
  lockfiles: Lockfile[]
  /** By `name@version`. */
  locked: Map<string, Locked>
  /** Of the lockfiles that could not be read. */
  faults: string[]
}

/** The first two say what is installed, and the rest what should be. */
const recordFiles = [
  'node_modules/.package-lock.json',
  'node_modules/.pnpm/lock.yaml',
  'npm-shrinkwrap.json',
  'package-lock.json',
  'pnpm-lock.yaml',
  'bun.lock',
  'bun.lockb',
  'yarn.lock',
]

/** For one `add`, which reads each project's records once, and only if it needs them. */
export class InstallRecords {
  private readonly byFolder = new Map<string, Promise<ProjectRecords>>()

  /** `paths` lead to one installed folder. A store of packages may lie outside the project. */
  of(paths: [string, ...string[]]): Promise<ProjectRecords> {
    const candidates = paths.flatMap(foldersAbove)
    const hasRecords = (folder: string): boolean =>
      recordFiles.some(file => existsSync(join(folder, file)))
    const folder = candidates.find(hasRecords) ?? candidates[0] ?? dirname(paths[0])
    const records = this.byFolder.get(folder) ?? read(folder)
    this.byFolder.set(folder, records)
    return records
  }
}

/** Nearest first. A workspace keeps one lockfile at its root. */
function foldersAbove(path: string): string[] {
  const folders: string[] = []
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder))
    folders.push(dirname(folder))
  // A lockfile that came inside a package says nothing of this installation.
  return folders.filter(folder => !folder.split(sep).includes('node_modules'))
}

async function read(folder: string): Promise<ProjectRecords> {
  const records: ProjectRecords = { folder, lockfiles: [], locked: new Map(), faults: [] }
  for (const file of recordFiles.map(name => join(folder, name)).filter(existsSync)) {
    try {
      records.lockfiles.push(await readLockfile(file, { mayBePartial: true }))
    } catch (error) {
      records.faults.push(messageOf(error))
    }
  }
  for (const locked of records.lockfiles.flatMap(lockfile => lockfile.packages)) {
    const known = records.locked.get(idOf(locked))
    if (!known || (!known.integrity && locked.integrity)) records.locked.set(idOf(locked), locked)
  }
  return records
}
