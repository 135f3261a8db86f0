import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { fileLimits } from '../../../../../node/apps/host/limits.ts'
import { resourcesService } from '../../../../../node/apps/host/resources.ts'
import { Scene } from './scene.ts'

const lines = ['id,name', '1,Müller', '2,Zoë']
const text = `${lines.join('\n')}\n`
const utf16 = (text: string) => Buffer.from(text, 'utf16le')

/** Each is read as it is. */
const plain = {
  marked: Buffer.from(`\uFEFF${text}`),
  'marked UTF-16': utf16(`\uFEFF${text}`),
  'marked big-endian UTF-16': utf16(`\uFEFF${text}`).swap16(),
  gzip: gzipSync(text),
  'gzip in two members': Buffer.concat([gzipSync(text.slice(0, 12)), gzipSync(text.slice(12))]),
  'gzip with padding': Buffer.concat([gzipSync(text), Buffer.alloc(20_000)]),
  'gzip of marked UTF-16': gzipSync(utf16(`\uFEFF${text}`)),
}

/** Each is refused unless its encoding is given. */
const foreign: [string, Buffer, string][] = [
  ['latin1', Buffer.from(text, 'latin1'), text],
  ['latin1', gzipSync(Buffer.from(text, 'latin1')), text],
  ['windows-1252', Buffer.from([0x35, 0x80, 0x93, 0x0a]), '5€“\n'],
  ['shift_jis', Buffer.from([0x93, 0xfa, 0x96, 0x7b, 0x0a]), '日本\n'],
  ['utf-16le', utf16('only ASCII\n'), 'only ASCII\n'],
  ['utf-16le', utf16('Ошибка\n'), 'Ошибка\n'],
  ['utf-16be', utf16('only ASCII\n').swap16(), 'only ASCII\n'],
]

describe('the forms in which a shared file is saved', () => {
  let scene: Scene
  before(() => {
    scene = new Scene()
  })
  after(() => scene.close())
  const read = async (content, options = {}) => {
    scene.write('data/people.csv', content)
    return (await scene.all('data/people.csv', options)).texts
  }

  it('gives the same lines for any mark, line ending or compression', async () => {
    const endings = { cr: text.replaceAll('\n', '\r'), mixed: 'id,name\r\n1,Müller\r2,Zoë\n' }
    for (const [form, content] of Object.entries({ ...plain, ...endings })) {
      assert.deepEqual(await read(content, { limit: 1 }), lines, form)
      assert.deepEqual(await read(content, { contains: 'Müller' }), ['1,Müller'], form)
    }
  })

  it('names a file that is not UTF-8, also under a filter, and reads it by its encoding', async () => {
    const refusal = { code: 'EILSEQ', message: /^Line \d of "data.people.csv" is not UTF-8 text/ }
    for (const [encoding, content, meant] of foreign) {
      await assert.rejects(read(content), refusal)
      await assert.rejects(read(content, { contains: 'absent' }), refusal)
      assert.deepEqual(await read(content, { encoding }), meant.trim().split('\n'))
    }
    await assert.rejects(read(text, { encoding: 'utf-9' }), /encoding: expected a label/)
  })

  it('reads past a stray byte only when asked, and past the hole that a crash leaves', async () => {
    const damaged = Buffer.from('one\nt\xffo\n', 'latin1')
    await assert.rejects(read(damaged), /Line 2 of/)
    assert.deepEqual(await read(damaged, { fatal: false }), ['one', 't\uFFFDo'])
    assert.deepEqual(await read(`one\n${'\0'.repeat(99)}\n\uFFFD\n`, { contains: 'one' }), ['one'])
  })

  it('takes a CRLF that is written in two halves for one ending', async () => {
    for (const encoding of ['utf-8', 'utf-16le'] as const) {
      const file = scene.write('halves', Buffer.from('one\r', encoding))
      const pages = [await scene.page('halves', { encoding })]
      pages.push(await scene.page('halves', { encoding, from: 'end' }))
      appendFileSync(file, '\ntwo\r\n', encoding)
      for (const { cursor } of pages)
        assert.deepEqual((await scene.all('halves', { cursor, encoding })).texts, ['two'])
    }
  })

  it('goes on in a gzip file from any earlier cursor', async () => {
    const many = Array.from(
      { length: 30_000 },
      (_, at) => `${at} ${randomBytes(8).toString('hex')}`,
    )
    scene.write('old.log.gz', gzipSync(`${many.join('\n')}\n`))
    const { cursor } = await scene.page('old.log.gz', { limit: 10_000 })
    for (let round = 0; round < 2; round++)
      assert.deepEqual((await scene.all('old.log.gz', { cursor })).texts, many.slice(10_000))
  })

  it('names a gzip file that is cut off or damaged', async () => {
    const flipped = gzipSync(text)
    flipped[flipped.length - 6] ^= 1
    for (const content of [plain.gzip.subarray(0, -9), flipped])
      await assert.rejects(read(content), { code: 'EIO', message: /people.csv" is a gzip file/ })
  })

  it('refuses a small gzip file that unpacks hugely', async () => {
    const member = gzipSync(Buffer.alloc(2 ** 24, 'x'))
    const bomb = Buffer.concat(Array(fileLimits.unpackedBytes / 2 ** 22).fill(member))
    await assert.rejects(read(bomb, { contains: 'y' }), { code: 'EFBIG', message: /unpacks to/ })
  })

  it('fails with the codes that Node would give', async () => {
    scene.write('data/people.csv', text)
    for (const method of ['lines', 'read', 'stat', 'list'])
      await assert.rejects(scene.call(method, 'absent'), { code: 'ENOENT' })
    for (const method of ['lines', 'read'])
      await assert.rejects(scene.call(method, 'data'), { code: 'EISDIR' })
    await assert.rejects(scene.call('list', 'data/people.csv'), { code: 'ENOTDIR' })
  })
})

describe("the text of an agent's resource", () => {
  const textOf = (bytes: Buffer, options?, path = 'people.csv') => {
    const resources = [{ path: 'people.csv', file: { sizeBytes: bytes.length } }]
    const bundles: any = { manifest: () => ({ resources }), read: () => bytes }
    return (resourcesService({ bundles }).text as any).run([path, options], {})
  }

  it('is read in the same forms as a shared file', () => {
    for (const content of Object.values(plain)) assert.equal(textOf(content), text)
    for (const [encoding, content, meant] of foreign) {
      assert.throws(() => textOf(content), { code: 'EILSEQ', message: /"people.csv" is not UTF-8/ })
      assert.equal(textOf(content, { encoding }), meant)
    }
  })

  it('is refused if it is missing, or unpacks to more than a value may hold', () => {
    assert.throws(() => textOf(plain.gzip, {}, 'absent'), { code: 'ENOENT' })
    assert.throws(() => textOf(gzipSync(Buffer.alloc(5 * 2 ** 20))), { code: 'EFBIG' })
  })
})
