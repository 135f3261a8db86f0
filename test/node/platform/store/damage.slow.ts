import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Random } from '../../../simulation/world/random.ts'
import { openOldDisk, tryDamage } from './damage-scene.ts'
import { killWriter } from './kills.ts'

describe('a store, over many trials', () => {
  let root: string
  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'are-damage-'))
  })
  afterEach(() => rmSync(root, { recursive: true }))

  for (const format of ['new', 'old'] as const) {
    it(`gives the right values or a named refusal, whatever befalls one that is ${format}`, async () => {
      const outcomes = await tryDamage(root, format, [8, 9, 10, 11, 12, 13, 14, 15], 60)
      for (const kind of ['flip .ldb', 'flip .log', 'truncate MANIFEST', 'delete CURRENT'])
        assert.ok(outcomes[`${kind}: refused`] > 0, kind)
    })
  }

  it('never takes a kill for damage, and has all that it acknowledged', async () => {
    const random = new Random(1)
    let acknowledged = 0
    for (let kill = 1; kill <= 30; kill++) {
      const moment = random.fraction() * random.pick([30, 400])
      acknowledged = Math.max(acknowledged, await killWriter(root, moment))
      // Otherwise the next writer recovers, and may be killed while it does.
      if (kill % 3 > 0) continue
      const disk = await openLevelDisk(root)
      const count = disk.get('count')
      assert.ok((count ? Number(unpackTrusted(count)) : 0) >= acknowledged)
      await disk.close()
    }
    assert.ok(acknowledged > 0)
  })

  it('finishes giving checksums to an old store, however often that is killed', async () => {
    const records = Array.from({ length: 400 }, () => pack(randomBytes(100_000)))
    const old = await openOldDisk(root)
    await old.write(new Map([['format/store', pack(2)]]))
    for (const [at, record] of records.entries()) await old.write(new Map([[`old/${at}`, record]]))
    await old.close()
    const file = join(root, 'ACKNOWLEDGED')
    const progress = () => (existsSync(file) ? readFileSync(file).readUIntLE(6, 6) : 0)
    const counts: number[] = []
    for (let kill = 0; kill < 3; kill++) {
      const before = progress()
      counts.push(await killWriter(root, () => progress() > before))
    }
    assert.equal(counts[0], 0, 'The first kill came too late.')
    const disk = await openLevelDisk(root)
    assert.equal(unpackTrusted(disk.get('format/store')!), 3)
    for (const [at, record] of records.entries()) assert.deepEqual(disk.get(`old/${at}`), record)
    await disk.close()
  })
})
