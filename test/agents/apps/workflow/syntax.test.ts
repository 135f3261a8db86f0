import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  type Entity,
  fact,
  plain,
  term,
} from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { TaclError } from '../../../../agents/apps/workflow/formats/tacl/error.ts'
import { taclLimits } from '../../../../agents/apps/workflow/formats/tacl/limits.ts'
import { readTacl } from '../../../../agents/apps/workflow/formats/tacl/reader.ts'
import { writeStatements } from '../../../../agents/apps/workflow/formats/tacl/writer.ts'

const rewritten = (text: string) => writeStatements(readTacl(text))

describe("TACL's syntax", () => {
  for (const [text, clean] of [
    ['draft. draft?', 'draft. draft?'],
    ['vim.exe be tool.', 'vim.exe be tool.'],
    ['a [is older than] b. a <require> b. a > b.', 'a [is older than] b. a require b. a [>] b.'],
    ['a <r> b <s> c. a r b <s> c.', 'a r (b s c). (a r b) s c.'],
    ['( a ) <r> ( b have _c )?', 'a r (b have _c)?'],
    ['{ a. b. } be c. d have { e, f }.', '{ a, b } be c. d have { e, f }.'],
    ['{ a be b. } { c. } d be e.', '{ a be b. }. { c }. d be e.'],
    ['{ 6 be time. _ be _b? }.', '{ 6 be time. _ be _b? }.'],
    ['{ a require "b c" "B c" be d. }', '{ a require "b c". "B c" be d. }.'],
    ["“Ann’s file” be ‘a b’. 'Bo's' be „c“.", '"Ann’s file" be "a b". "Bo\'s" be c.'],
    ['\ufeff# one\r\nC#\u00a0be x.// two\r"#3" be y.# four', '"C#" be x. "#3" be y.'],
    ['a have "C:\\dir \\"x\\"".', 'a have "C:\\\\dir \\"x\\"".'],
    ['[is after] alias [follow].', '"is after" alias follow.'],
  ]) {
    it(`reads ${JSON.stringify(text)}`, () => assert.equal(rewritten(text), clean))
  }

  for (const [text, fault] of [
    ['a be b.\r\n{ "c d have { e }. }', /^line 2, column 3: This quote is not closed/],
    ['\ufeffa be b', /^line 1, column 7: End the sentence/],
    ['write draft be task.', /^line 1, column 16: .*in quotes/],
    ['a be b\nc be d.', /^line 2, column 1: The sentence should have ended/],
    ['a precede b precede c.', /^line 1, column 13: The sentence should have ended/],
    ['a be.', /^line 1, column 5: A relation needs something/],
    ['a.\n { b be c.', /^line 2, column 2: This brace is never closed/],
    ['a be (b.', /^line 1, column 8: A parenthesis is still open/],
    ['a be b. }', /^line 1, column 9: "}" cannot stand here/],
    ['a be "".', /^line 1, column 6: This name is empty/],
    ['a\0 \0b\0', /not UTF-8/],
    ['"caf\ufffd" be b.', /not UTF-8/],
    ['{'.repeat(100_000), /nested more than 32 deep/],
    [`a${' <r> a'.repeat(10_000)}.`, /nested more than 32 deep/],
    [`${'a'.repeat(5000)}.`, /A name may have 4096 characters/],
    [' '.repeat(taclLimits.textChars + 1), /may have 262144 characters/],
  ] as const) {
    it(`refuses ${JSON.stringify(text.slice(0, 30))}`, () =>
      assert.throws(() => readTacl(text), { name: 'TaclError', message: fault }))
  }

  it('never reads a bracket twice, which at this depth would not end', () => {
    const deep = (inner: string) => `${'{ a r ('.repeat(16)}${inner}${') }'.repeat(16)}`
    assert.equal(readTacl(deep('b')).length, 1)
    assert.throws(() => readTacl(deep('b c d e')), TaclError)
  })

  it('reads back whatever it writes', () => {
    const awkward = fc.constantFrom(...'ab_.?"\\ {}<>[]#/\'“\n1,')
    const name = fc
      .oneof(fc.string({ unit: awkward }), fc.string({ unit: 'binary' }), fc.constant('be'))
      .filter(text => text.trim() !== '')
    const variable = fc.constantFrom('', 'x', 'Y_1').map(name => ({ kind: 'variable', name }))
    const leaf = fc.oneof(name.map(term), variable)
    const { entity } = fc.letrec<any>(tie => ({
      entity: fc.oneof(
        { maxDepth: 4 },
        leaf,
        fc
          .tuple(tie('entity'), leaf, tie('entity'))
          .map(([subject, relation, object]) => ({ ...fact(subject, '', object), relation })),
        fc.array(tie('entity'), { maxLength: 3 }).map(items => ({ kind: 'context', items })),
      ),
    }))
    const roundTrip = fc.property(fc.array(entity, { maxLength: 3 }), entities => {
      const read = readTacl(writeStatements(entities as Entity[]))
      assert.deepEqual(
        read.map(each => plain(each)),
        entities,
      )
    })
    fc.assert(roundTrip, { seed: 1, numRuns: 500 })
  })

  it('gives a place for every mistake', () => {
    const unit = fc.constantFrom(...'{}()[]<>.?,"“\'_#; \n\\', 'a', ' be ', '//')
    const placed = fc.property(fc.string({ unit, maxLength: 14 }), text => {
      try {
        readTacl(text)
      } catch (error) {
        assert.ok(error instanceof TaclError && error.line && error.column, String(error))
      }
    })
    fc.assert(placed, { seed: 1, numRuns: 3000 })
  })
})
