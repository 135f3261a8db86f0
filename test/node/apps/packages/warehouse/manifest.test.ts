import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  describe as describePackage,
  parseManifest,
} from '../../../../../node/apps/packages/warehouse/manifest.ts'

const read = (text, encoding?) => describePackage(parseManifest(Buffer.from(text, encoding)))
const json = fields => JSON.stringify({ name: 'a', version: '1.0.0', ...fields })

describe('a package.json', () => {
  const oddities: [object, object][] = [
    [{}, { description: '', keywords: [], license: '', author: '' }],
    [{ license: { type: 'MIT', url: 'https://example.org' } }, { license: 'MIT' }],
    [{ license: ['MIT', 'ISC'] }, { license: 'MIT OR ISC' }],
    [{ licenses: [{ type: 'MIT' }, { type: 'GPL-2.0' }] }, { license: 'MIT OR GPL-2.0' }],
    [{ keywords: 'tea, hot water' }, { keywords: ['tea', 'hot water'] }],
    [{ keywords: 'tea water' }, { keywords: ['tea', 'water'] }],
    [{ keywords: ['tea', null, 3, '', 'tea'] }, { keywords: ['tea'] }],
    [{ author: 'Zoë Li <zoe@example.org> (https://example.org)' }, { author: 'Zoë Li' }],
    [{ author: { name: 'Zoë Li', email: 'zoe@example.org' } }, { author: 'Zoë Li' }],
    [{ authors: ['Ann', { name: 'Bo' }] }, { author: 'Ann, Bo' }],
    [{ description: '\u001b[32mGreen\u001b[0m\n\ttea\u0007' }, { description: 'Green tea' }],
    [{ version: 'v1.2.3' }, { version: '1.2.3' }],
    [{ version: '1.2.3beta' }, { version: '1.2.3-beta' }],
    [{ name: 'JSONStream' }, { name: 'JSONStream' }],
  ]
  for (const [fields, shown] of oddities) {
    it(`is shown correctly with ${JSON.stringify(fields)}`, () => {
      const info = read(json(fields))
      assert.deepEqual(info, { ...info, ...shown })
    })
  }

  it('may start with a byte order mark', () => {
    assert.equal(read(`\ufeff${json({})}`).name, 'a')
  })

  it('is refused with the cause if it names no package', () => {
    assert.throws(() => read('[]'), /not a JSON object/)
    assert.throws(() => read(json({}), 'utf16le'), /Save it as UTF-8/)
    assert.throws(() => read(json({ name: undefined })), /has no name/)
    assert.throws(() => read(json({ version: undefined })), /has no version/)
    assert.throws(() => read(json({ version: 1 })), /has the version 1\./)
    for (const name of ['', '../a', '@s/..', 'a/b', 'a b', 'a\0b', '_a', 'a'.repeat(215)]) {
      assert.throws(() => read(json({ name })), /npm does not allow/)
    }
  })

  it('yields plain lines of text whatever its other fields hold', () => {
    const any = fc.jsonValue({ stringUnit: 'binary' })
    const manifests = fc.record({ description: any, keywords: any, license: any, author: any })
    const property = fc.property(manifests, fields => {
      for (const text of Object.values(read(json(fields))).flat()) assert.match(text, /^\P{Cc}*$/u)
    })
    fc.assert(property, { seed: 17, numRuns: 300 })
  })
})
