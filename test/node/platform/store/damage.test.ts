import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { ClassicLevel } from 'classic-level'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { storeLimits } from '../../../../node/limits.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Store } from '../../../../node/platform/store/store.ts'
import {
  assertHolds,
  everything,
  fileEndingIn,
  fillStore,
  flipBit,
  openOldDisk,
  tryDamage,
} from './damage-scene.ts'

const put = (key: string, record: unknown) => new Map([[key, pack(record)]])

describe('a store on a disk that fails', () => {
  let root: string
  let folder: string
  beforeEach(() => {
    root = fs.mkdtempSync(join(tmpdir(), 'are-damage-'))
    folder = join(root, 'store')
  })
  afterEach(() => fs.rmSync(root, { recursive: true }))

  for (const format of ['new', 'old'] as const) {
    it(`gives the right values or a named refusal, whatever befalls the files of a store that is ${format}`, async function () {
      this.timeout(60_000)
      const outcomes = Object.keys(await tryDamage(root, format, [2, 6], 40))
      assert.ok(outcomes.includes('flip .ldb: refused'), String(outcomes))
    })
  }

  it('makes no new store over what is left of an old one', async () => {
    await fillStore(folder, 2, openLevelDisk)
    fs.rmSync(join(folder, 'CURRENT'))
    await assert.rejects(openLevelDisk(folder), /is damaged: CURRENT is missing.*are restore/)
  })

  it('makes the store that a crash left half made', async () => {
    fs.mkdirSync(folder)
    for (const name of ['LOCK', 'LOG', 'MANIFEST-000001', '000001.dbtmp'])
      fs.writeFileSync(join(folder, name), '')
    await (await openLevelDisk(folder)).close()
  })

  describe('with a last write that spans blocks of the log', () => {
    let log: string
    let start: number
    let acknowledgedBefore: Buffer
    beforeEach(async () => {
      const disk = await openLevelDisk(folder)
      await disk.write(put('account/1', 'first'))
      log = fileEndingIn(folder, '.log')
      start = fs.statSync(log).size
      acknowledgedBefore = fs.readFileSync(join(folder, 'ACKNOWLEDGED'))
      await disk.write(put('account/1', randomBytes(80_000)))
      await disk.close()
    })

    const tears: Record<string, (log: Buffer) => Buffer> = {
      'lacks it': log => log.subarray(0, start),
      'ends in its header': log => log.subarray(0, start + 3),
      'ends with a block': log => log.subarray(0, 32_768),
      'lacks its last byte': log => log.subarray(0, -1),
      'has zeros in its place': log => log.fill(0, start),
      'has a page of it zero': log => log.fill(0, 40_960, 45_056),
    }
    for (const [name, tear] of Object.entries(tears)) {
      it(`takes a log that ${name} for torn only if the write was not acknowledged`, async () => {
        fs.writeFileSync(log, tear(fs.readFileSync(log)))
        await assert.rejects(openLevelDisk(folder), /acknowledged are missing/)
        fs.writeFileSync(join(folder, 'ACKNOWLEDGED'), acknowledgedBefore)
        const disk = await openLevelDisk(folder)
        await assertHolds(disk, new Map([['account/1', 'first']])).finally(disk.close)
      })
    }
  })

  it('notices any flip in the header of the last write of an old store', async () => {
    const disk = await openOldDisk(folder)
    await disk.write(put('account/1', 'only'))
    await disk.close()
    const log = fileEndingIn(folder, '.log')
    for (let bit = 0; bit < 7 * 8; bit++) {
      flipBit(log, bit >> 3, bit & 7)
      await assert.rejects(openLevelDisk(folder), /\.log fails its checksum at byte 0/)
      flipBit(log, bit >> 3, bit & 7)
    }
  })

  it('notices that a log was emptied, though a compaction has counted its writes since', async () => {
    const disk = await openLevelDisk(folder)
    await disk.write(put('ballast', randomBytes(5_000_000)))
    const full = fileEndingIn(folder, '.log')
    await disk.write(put('account/1', 'newest'))
    while (fs.existsSync(full)) await setTimeout(5)
    await disk.close()
    fs.truncateSync(fileEndingIn(folder, '.log'))
    await assert.rejects(openLevelDisk(folder), /acknowledged are missing/)
  })

  it('notices that the older of two logs has lost its end', async () => {
    const disk = await openLevelDisk(folder)
    await disk.write(put('account/1', 'first'))
    await disk.write(put('ballast', randomBytes(5_000_000)))
    const [older, crashed] = [fileEndingIn(folder, '.log'), join(root, 'crashed')]
    fs.cpSync(folder, crashed, { recursive: true })
    await disk.write(put('account/2', 'newest'))
    await disk.close()
    // As a crash leaves it before the older log has become a table.
    for (const file of [fileEndingIn(folder, '.log'), join(folder, 'ACKNOWLEDGED')])
      fs.cpSync(file, join(crashed, basename(file)))
    fs.cpSync(crashed, join(root, 'whole'), { recursive: true })
    await (await openLevelDisk(join(root, 'whole'))).close()
    for (const size of [100_000, 0]) {
      fs.truncateSync(join(crashed, basename(older)), size)
      await assert.rejects(openLevelDisk(crashed), /writes are missing before those in/)
    }
  })

  for (const part of ['key', 'value']) {
    it(`serves no record whose ${part} changed where LevelDB's checksums could not see`, async () => {
      const disk = await openLevelDisk(folder)
      await disk.write(put('account/1', 'BALANCE-1000'))
      await disk.close()
      const db = new ClassicLevel<string, string>(folder, { valueEncoding: 'hex' })
      const stored = (await db.get('account/1'))!
      if (part === 'key') await db.put('account/9', stored)
      else await db.put('account/1', stored.replace(/31303030$/, '39303030'))
      await db.close()
      const reopened = await openLevelDisk(folder)
      await assert.rejects(async () => {
        for await (const [key, bytes] of reopened.scan(everything))
          assert.deepEqual([key, unpackTrusted(bytes)], ['account/1', 'BALANCE-1000'])
      }, /the record "account\/\d" fails its checksum/)
      await reopened.close()
    })
  }

  describe('while it is open', () => {
    const aLook = () => setTimeout(storeLimits.tableLookMs + 20)
    /** As a disk changes a file: with no new time of change. */
    const rot = (table: string) => {
      flipBit(table, 100)
      fs.utimesSync(table, 1000, 1000)
    }
    let table: string
    beforeEach(async () => {
      await fillStore(folder, 1, openLevelDisk)
      table = fileEndingIn(folder, '.ldb')
      fs.utimesSync(table, 1000, 1000)
    })

    const harms = {
      changed: (file: string) => flipBit(file, 100),
      'cut short': (file: string) => fs.truncateSync(file, 100),
      deleted: (file: string) => fs.rmSync(file),
    }
    for (const [name, harm] of Object.entries(harms)) {
      it(`reads, stores and acknowledges nothing more once a table is ${name}`, async () => {
        const failures: Error[] = []
        const store = new Store(await openLevelDisk(folder), systemClock, it => failures.push(it))
        harm(table)
        await aLook()
        const named = new RegExp(`is damaged: ${basename(table)}`)
        assert.throws(() => store.get('account/1'), named)
        store.set('account/1', 'later')
        await assert.rejects(store.durable(), named)
        assert.deepEqual(failures, [store.failure])
        await store.close()
      })
    }

    it('finds rot that no read meets, when asked and by itself', async function () {
      this.timeout(30_000)
      fs.cpSync(folder, `${folder}-2`, { recursive: true, preserveTimestamps: true })
      const [used, asked] = [await openLevelDisk(folder), await openLevelDisk(`${folder}-2`)]
      for (const at of [folder, `${folder}-2`]) rot(join(at, basename(table)))
      await assert.rejects(asked.verify!(), /\.ldb fails its checksum/)
      await assert.rejects(async () => {
        for (; ; await aLook()) used.get('zone/absent')
      }, /\.ldb fails its checksum/)
      await Promise.all([used.close(), asked.close()])
    })

    it('stays refused after compaction has given rot new checksums', async function () {
      this.timeout(30_000)
      const disk = await openLevelDisk(folder)
      // In the filter, which compaction does not read.
      flipBit(table, fs.readFileSync(table).lastIndexOf('filter.leveldb') - 40)
      fs.utimesSync(table, 1000, 1000)
      await (async () => {
        while (fs.existsSync(table)) await disk.write(put('account/1', randomBytes(5_000_000)))
      })().catch(error => assert.match(error.message, /is damaged/))
      await disk.close()
      fs.rmSync(table, { force: true })
      await assert.rejects(openLevelDisk(folder), new RegExp(`${basename(table)} fails its check`))
    })
  })
})
