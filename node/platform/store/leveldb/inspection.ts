// LevelDB's recovery skips what it cannot read, and then deletes the evidence. So a store's files
// are checked before it opens them. Nothing here writes.
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { hasCode, messageOf } from '../../../errors.ts'
import { Damage } from '../damage.ts'
import { acknowledgedName, parseAcknowledged } from './acknowledged.ts'
import { Malformed } from './coding.ts'
import { readLog } from './log-file.ts'
import { fileName, type Manifest, parseManifest } from './manifest.ts'
import { checkTable } from './table-file.ts'

/** Holds what a running peer found. Compaction may since have given the damage good checksums. */
export const verdictName = 'DAMAGED'

/**
 * Each batch ends by putting one of these under the empty key. That key sorts first, so the
 * manifest shows the last batch that is in a table.
 */
export const batchEnds = {
  converting: Buffer.from('some records have checksums'),
  checksummed: Buffer.from('all records have checksums'),
}

/** Whether there is nothing but what a crash may leave while a store is being made. */
export function holdsNoStore(folder: string): boolean {
  const names = existsSync(folder) ? readdirSync(folder) : []
  const ofStore = /^(CURRENT|MANIFEST-(?!000001$)\d+|\d+\.(log|ldb))$/
  return !names.some(name => ofStore.test(name) || [acknowledgedName, verdictName].includes(name))
}

/** Throws `Damage`, or gives the sequence number at which the last batch ends. */
export async function inspect(folder: string): Promise<number> {
  if (holdsNoStore(folder))
    throw new Damage(folder, existsSync(folder) ? 'its files are missing' : 'the folder is missing')
  if (existsSync(join(folder, verdictName)))
    throw new Damage(folder, parseFile(folder, verdictName, String) || 'its last run found so')
  const acknowledged = existsSync(join(folder, acknowledgedName))
    ? parseFile(folder, acknowledgedName, parseAcknowledged)
    : undefined
  const { logNumber, tables } = readManifest(folder)

  let stored = tables.reduce((last, table) => Math.max(last, table.emptyKeySequence), 0)
  // Earlier releases did not mark their batches, so nothing says where their first log starts.
  let next = acknowledged?.upTo ? Math.max(stored, acknowledged.openedAt) + 1 : undefined
  const logs = logsFrom(folder, logNumber)
  for (const name of logs) {
    for (const batch of parseFile(folder, name, readLog)) {
      const start = batch.readUIntLE(0, 6)
      if (next !== undefined && start > next)
        throw new Damage(folder, `writes are missing before those in ${name}`)
      next = start + batch.readUInt32LE(8)
      if (Object.values(batchEnds).some(end => end.equals(batch.subarray(-end.length))))
        stored = Math.max(stored, next - 1)
    }
  }
  if (!acknowledged && stored > 0) throw new Damage(folder, `${acknowledgedName} is missing`)
  if (acknowledged && stored < acknowledged.upTo) {
    const log = logs.at(-1) ?? 'its log'
    throw new Damage(folder, `writes that were acknowledged are missing after the end of ${log}`)
  }

  for (const { name, sizeBytes } of tables) {
    const fd = inFile(folder, name, path => openSync(path, 'r'))
    try {
      inFile(folder, name, () => checkTable(fd, sizeBytes))
    } finally {
      closeSync(fd)
    }
    await setImmediate()
  }
  return stored
}

export function readManifest(folder: string): Manifest {
  const name = parseFile(folder, 'CURRENT', bytes => {
    const [, name] = /^(MANIFEST-\d+)\n$/.exec(String(bytes)) ?? []
    if (!name) throw new Malformed('names no manifest')
    return name
  })
  return parseFile(folder, name, parseManifest)
}

/** Turns what is wrong with a file into `Damage` that names it. */
export function inFile<T>(folder: string, name: string, work: (path: string) => T): T {
  try {
    return work(join(folder, name))
  } catch (error) {
    if (error instanceof Malformed) throw new Damage(folder, `${name} ${error.message}`)
    if (hasCode(error, 'ENOENT')) throw new Damage(folder, `${name} is missing`)
    if (hasCode(error, 'EIO'))
      throw new Damage(folder, `${name} cannot be read (${messageOf(error)})`)
    throw error
  }
}

function parseFile<T>(folder: string, name: string, parse: (bytes: Buffer) => T): T {
  return inFile(folder, name, path => parse(readFileSync(path)))
}

/** LevelDB makes a log before the manifest names it, so that one is listed even if it is missing. */
function logsFrom(folder: string, oldest: number): string[] {
  const later = readdirSync(folder)
    .map(name => Number(/^(\d+)\.log$/.exec(name)?.[1]))
    .filter(number => number > oldest)
    .sort((a, b) => a - b)
  return [...(oldest > 0 ? [oldest] : []), ...later].map(number => fileName(number, 'log'))
}
