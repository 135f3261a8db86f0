import assert from 'node:assert/strict'
import { questionOf } from '../../../../node/apps/packages/search-question.ts'

describe('a question for a search', () => {
  it('is refused by the name of the part that is wrong', () => {
    const cases: [object, RegExp][] = [
      [{ words: ' ' }, /Nothing was asked/],
      [{ grep: 'eval(' }, /pattern `eval\(` is not .*Unterminated group/],
      [{ grep: '' }, /pattern is empty/],
      [{ where: 'pkg.name ===' }, /predicate `pkg.name ===` is not a JavaScript expression/],
      [{ where: 'pkg.name === “a”' }, /quotes are curly/],
      [{ where: 'x'.repeat(9000) }, /predicate `x+…` is longer than/],
      [{ examples: ['1 => 2', 'kitten => 3'] }, /example `kitten => 3`/],
      [{ export: 'chunk()' }, /export `chunk\(\)` is not a name/],
      [{ words: 'a', ignoreCase: true }, /goes with --grep/],
    ]
    for (const [asked, message] of cases)
      assert.throws(() => questionOf(asked), { code: 'invalid', message })
  })

  it('has its predicate checked without running it', () => {
    questionOf({ where: 'globalThis.predicateRan = true; ' })
    assert.equal(globalThis.predicateRan, undefined)
  })
})
