import assert from 'node:assert/strict'
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
} from 'node:fs'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import type { Cursor } from '../../../../../agents/index.ts'
import { fileLimits } from '../../../../../node/apps/host/limits.ts'
import { Scene } from './scene.ts'

describe('reading a shared file by lines', () => {
  let scene: Scene
  before(() => {
    scene = new Scene()
  })
  after(() => scene.close())

  it('takes a null cursor for none', async () => {
    scene.write('fresh.log', 'one\n')
    assert.deepEqual((await scene.all('fresh.log', { cursor: null })).texts, ['one'])
  })

  it('names the argument and the option that are wrong', async () => {
    await assert.rejects(
      scene.page('any', { limit: 0 }),
      /arguments\. Argument 3, limit: Too small/,
    )
    await assert.rejects(scene.call('lines'), /arguments\. It takes at least 2\.$/)
  })

  it('gives back any text, whatever falls on the borders of pages, blocks and pieces', async () => {
    const { pieceBytes, blockBytes } = fileLimits
    const repeats = fc.oneof(
      fc.nat(40),
      fc.constantFrom(pieceBytes / 4, pieceBytes, pieceBytes + 1024, blockBytes),
    )
    const line = fc
      .tuple(fc.nat(3), fc.constantFrom('a', 'é', '€', '😀'), repeats)
      .map(([shift, character, count]) => 'x'.repeat(shift) + character.repeat(count))
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { maxLength: 5 }),
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.constantFrom('utf-8', 'utf-16le'),
        fc.boolean(),
        fc.integer({ min: 1, max: 9 }),
        async (written, ending, encoding, isPacked, limit) => {
          const bytes = Buffer.from(written.map(text => text + ending).join(''), encoding)
          scene.write('text', isPacked ? gzipSync(bytes) : bytes)
          const read: string[] = []
          for (const { number, text } of (await scene.all('text', { limit, encoding })).lines) {
            read[number - 1] = (read[number - 1] ?? '') + text
          }
          assert.deepEqual(read, written)
        },
      ),
      { seed: 2, numRuns: 80 },
    )
  })

  it('holds back a line that is still being written', async () => {
    const euro = Buffer.from('€')
    const file = scene.write('growing', '\uFEFFone\r\ntw')
    const first = await scene.page('growing')
    assert.deepEqual(first.lines, [{ number: 1, offset: 0, text: 'one' }])
    assert.deepEqual(first.unfinished, { number: 2, offset: 8, text: 'tw' })
    const { cursor: fromEnd } = await scene.page('growing', { from: 'end' })
    appendFileSync(file, euro.subarray(0, 2))
    const { cursor } = await scene.page('growing', { cursor: first.cursor })
    appendFileSync(file, Buffer.from([...euro.subarray(2), 10]))
    assert.deepEqual((await scene.all('growing', { cursor })).texts, ['tw€'])
    assert.deepEqual((await scene.all('growing', { cursor: fromEnd })).texts, ['tw€'])
  })

  it('filters at the host, and keeps the numbers of the lines', async () => {
    const border = `${'-'.repeat(fileLimits.pieceBytes - 2)}Érr (1)${'-'.repeat(5000)}`
    scene.write('big', `${'all is well\n'.repeat(300_000)}érr (1)\n${border}\nérr 1\nÉRR (1)`)
    const found = async (filter: object) => {
      const { lines, unfinished } = await scene.all('big', filter)
      return [...lines, ...(unfinished ? [unfinished] : [])].map(line => line.number - 300_000)
    }
    assert.deepEqual(await found({ contains: 'érr (1)' }), [1])
    assert.deepEqual(await found({ contains: 'érr (1)', ignoreCase: true }), [1, 2, 4])
    assert.deepEqual(await found({ pattern: '^érr \\d$' }), [3])
    await assert.rejects(found({ pattern: '(' }), /Invalid regular expression/)
  })

  it('ends a pattern that runs away, and serves other calls meanwhile and after', async () => {
    scene.write('trap', `${'a'.repeat(60)}!\n`)
    const runaway = assert.rejects(scene.page('trap', { pattern: '^(a+)+$' }), /too slow/)
    assert.deepEqual(await scene.callAs('member', 'shares'), ['logs'])
    await runaway
    assert.equal((await scene.page('trap', { pattern: 'a!$' })).lines.length, 1)
  })

  describe('under rotation', () => {
    let logs = 0

    /** Its files get their times from a counter, so that no test depends on the disk's clock. */
    function newLog() {
      const name = `rotated-${++logs}/app.log`
      const path = scene.write(name, '')
      let now = 1_000_000
      let cursor: Cursor | undefined
      const touch = (file: string) => utimesSync(file, ++now, now)
      const shift = (at = 1) => {
        if (!existsSync(`${path}.${at}`)) return
        shift(at + 1)
        renameSync(`${path}.${at}`, `${path}.${at + 1}`)
      }
      const append = (text: string, file = path) => {
        appendFileSync(file, text)
        touch(file)
      }
      touch(path)
      return {
        path,
        append,
        rename() {
          shift()
          renameSync(path, `${path}.1`)
          append('')
        },
        copyAndTruncate() {
          shift()
          copyFileSync(path, `${path}.1`)
          touch(`${path}.1`)
          truncateSync(path)
          touch(path)
        },
        async page(limit: number) {
          const page = await scene.page(name, { cursor, limit })
          cursor = page.cursor
          return page
        },
        async rest() {
          const page = await scene.all(name, { cursor })
          cursor = page.cursor
          return page.gap ? ['GAP', ...page.texts] : page.texts
        },
      }
    }

    it('gives every line once and in order, however writes, rotations and reads mix', async () => {
      const step = fc.tuple(
        fc.constantFrom('write', 'write', 'read', 'read', 'rename', 'copyAndTruncate'),
        fc.integer({ min: 1, max: 4 }),
      )
      await fc.assert(
        fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 20 }), async steps => {
          const log = newLog()
          const written: string[] = []
          const read = await log.rest()
          for (const [action, count] of steps) {
            if (action === 'write') {
              const lines = Array.from({ length: count }, (_, at) => `line ${written.length + at}`)
              written.push(...lines)
              log.append(`${lines.join('\n')}\n`)
            } else if (action === 'read') {
              const { lines, gap } = await log.page(count)
              assert.equal(gap, undefined)
              read.push(...lines.map(line => line.text))
            } else log[action]()
          }
          assert.deepEqual([...read, ...(await log.rest())], written)
        }),
        { seed: 3, numRuns: 50 },
      )
    })

    it('follows a file renamed to anything, until its writer has moved to the new one', async () => {
      const log = newLog()
      const renamed = log.path.replace('app.log', 'yesterday')
      log.append('one\n')
      await log.rest()
      renameSync(log.path, renamed)
      assert.deepEqual(await log.rest(), [])
      log.append('')
      assert.deepEqual(await log.rest(), [])
      log.append('late\nlast', renamed)
      log.append('one\nnew\n')
      assert.deepEqual(await log.rest(), ['late', 'last', 'one', 'new'])
    })

    it('is not fooled by other content under the same inode, and tells of the gap', async () => {
      const log = newLog()
      const banner = `${'='.repeat(2000)}\n`
      log.append(`${banner}old\n`)
      await log.rest()
      truncateSync(log.path)
      log.append(`${banner}new\nnewer\n`)
      assert.deepEqual(await log.rest(), ['GAP', banner.trim(), 'new', 'newer'])
    })

    it('goes on with the oldest newer file once its own was compressed away', async () => {
      const log = newLog()
      log.append('one\n')
      await log.rest()
      log.rename()
      log.append('two\n')
      log.rename()
      log.append('three\n')
      log.append('packed\n', `${log.path}.2.gz`)
      rmSync(`${log.path}.2`)
      assert.deepEqual(await log.rest(), ['GAP', 'two', 'three'])
    })
  })
})
