import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { linesOf } from '../../../node/platform/lines.ts'

describe('the lines of a stream', () => {
  it('end at LF or CRLF alone, wherever the chunks end', () => {
    const line = fc.string({ unit: fc.constantFrom('a', '€', '😀', '\u2028', '\u2029', '\u0085') })
    const property = fc.asyncProperty(
      fc.array(line),
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      async (lines, end, size) => {
        const bytes = Buffer.from([...lines, 'unended'].join(end))
        const chunks: Buffer[] = []
        for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size))
        const read: string[] = []
        for await (const it of linesOf(Readable.from(chunks, { objectMode: false }))) read.push(it)
        assert.deepEqual(read, [...lines, 'unended'])
      },
    )
    return fc.assert(property, { seed: 1 })
  })
})
