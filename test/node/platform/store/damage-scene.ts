import assert from 'node:assert/strict'
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ClassicLevel } from 'classic-level'
import { hashOf } from '../../../../crypto/hash.ts'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { Damage } from '../../../../node/platform/store/damage.ts'
import type { Changes, Disk } from '../../../../node/platform/store/disk.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Random } from '../../../simulation/world/random.ts'

export const everything = { gte: '', lt: '\u{10ffff}' }
export const keys = Array.from({ length: 400 }, (_, at) => `account/${at}`)

export type Contents = Map<string, unknown>

/** LevelDB as formats 1 and 2 used it. */
export async function openOldDisk(folder: string): Promise<Pick<Disk, 'write' | 'close'>> {
  const db = new ClassicLevel<string, Uint8Array>(folder, { valueEncoding: 'view' })
  await db.open()
  return {
    write: changes =>
      db.batch(
        [...changes].map(([key, value]) =>
          value ? { type: 'put', key, value } : { type: 'del', key },
        ),
      ),
    close: () => db.close(),
  }
}

/** Each opening turns the log into a table, so values lie above older ones on several levels. */
export async function fillStore(folder: string, seed: number, open: typeof openOldDisk) {
  const random = new Random(seed)
  const contents: Contents = new Map()
  for (let openings = 1 + (seed % 8); openings > 0; openings--) {
    const disk = await open(folder)
    for (let batches = 0; batches < 12; batches++) {
      const changes: Changes = new Map()
      for (let count = random.pick([1, 3, 20, 150]); count > 0; count--) {
        const key = random.pick(keys)
        const notes = hashOf(`${random.fraction()}`).repeat(random.pick([0, 1, 1, 20]))
        const record = random.chance(0.2) ? undefined : { balance: random.fraction(), notes }
        changes.set(key, record && pack(record))
        if (record) contents.set(key, record)
        else contents.delete(key)
      }
      await disk.write(changes)
    }
    await disk.close()
  }
  return contents
}

export async function assertHolds(disk: Disk, contents: Contents, story?: string) {
  const scanned: Contents = new Map()
  for await (const [key, bytes] of disk.scan(everything)) scanned.set(key, unpackTrusted(bytes))
  scanned.delete('format/store')
  assert.deepEqual(scanned, contents, story)
  for (const key of keys) {
    const bytes = disk.get(key)
    assert.deepEqual(bytes && unpackTrusted(bytes), contents.get(key), story)
  }
}

export function fileEndingIn(folder: string, ending: string): string {
  const names = readdirSync(folder).filter(name => name.endsWith(ending))
  return join(folder, names.sort().at(-1)!)
}

/** In place, as a process that has the file open would see it. */
export function flipBit(file: string, at: number, bit = 0): void {
  const bytes = readFileSync(file)
  bytes[at] ^= 1 << bit
  writeFileSync(file, bytes, { flag: 'r+' })
}

/** But for LevelDB's diary, which it rotates when its lock is tried. */
export function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder).filter(name => !name.startsWith('LOG'))
  return Object.fromEntries(names.map(name => [name, hashOf(readFileSync(join(folder, name)))]))
}

/** Ends of files hold the footers, the indexes and the newest writes. */
function placeIn(size: number, random: Random): number {
  const reach = Math.min(size, random.pick([size, size, 2000, 60]))
  return size - 1 - Math.floor(random.fraction() * reach)
}

const harms = {
  flip(file: string, at: number, random: Random) {
    flipBit(file, at, random.pick([0, 1, 2, 3, 4, 5, 6, 7]))
  },
  zero(file: string, at: number) {
    const bytes = readFileSync(file)
    const sector = at - (at % 512)
    writeFileSync(file, bytes.fill(0, sector, Math.min(bytes.length, sector + 512)))
  },
  truncate(file: string, at: number, random: Random) {
    writeFileSync(file, readFileSync(file).subarray(0, random.chance(0.2) ? 0 : at))
  },
  delete: (file: string) => rmSync(file),
}

/**
 * Harms copies of stores, and counts the outcomes. Any but the right values, or a refusal that
 * leaves the files alone, fails.
 */
export async function tryDamage(
  root: string,
  format: 'old' | 'new',
  seeds: number[],
  each: number,
) {
  const outcomes: Record<string, number> = {}
  for (const seed of seeds) {
    const [sound, folder] = [join(root, `${format}-${seed}`), join(root, 'harmed')]
    const contents = await fillStore(sound, seed, format === 'old' ? openOldDisk : openLevelDisk)
    const random = new Random(seed)
    for (let trial = 0; trial < each; trial++) {
      cpSync(sound, folder, { recursive: true })
      const done: string[] = []
      for (let count = random.pick([1, 1, 1, 2]); count > 0; count--) {
        const names = readdirSync(folder).filter(name => statSync(join(folder, name)).size > 0)
        const name = random.pick(names)
        // An old store kept no count of its writes, so a log that lost its end passes for torn.
        const isBlind = format === 'old' && name.endsWith('.log')
        const harm = random.pick(
          isBlind ? ['flip', 'flip', 'delete'] : ['flip', ...Object.keys(harms)],
        )
        const at = placeIn(statSync(join(folder, name)).size, random)
        harms[harm](join(folder, name), at, random)
        done.push(`${harm} ${name} at ${at}`)
      }
      const story = `seed ${seed}, trial ${trial}: ${done.join(', ')}`
      const before = filesIn(folder)
      const disk = await openLevelDisk(folder, { mayCreate: false }).catch(error => {
        assert.ok(error instanceof Damage, `${story}: ${error.stack}`)
        assert.match(error.finding, /CURRENT|MANIFEST|ACKNOWLEDGED|\.log|\.ldb/, story)
        assert.deepEqual(filesIn(folder), before, story)
      })
      if (disk) await assertHolds(disk, contents, story).finally(() => disk.close())
      const kind = done.length > 1 ? 'two' : done[0].replace(/-?\d+| at /g, '')
      const outcome = `${kind}: ${disk ? 'right' : 'refused'}`
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
      rmSync(folder, { recursive: true })
    }
  }
  return outcomes
}
