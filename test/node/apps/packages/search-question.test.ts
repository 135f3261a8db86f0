import assert from 'node:assert/strict'
import { typedPattern } from '../../../../node/apps/packages/pages/typed-pattern.ts'
import { questionOf } from '../../../../node/apps/packages/search-question.ts'

describe('a question for a search', () => {
  it('is refused by the name of the part that is wrong', () => {
    const cases: [object, RegExp][] = [
      [{ words: ' ' }, /Nothing was asked/],
      [{ grep: 'eval(' }, /pattern `eval\(` is not .*Unterminated group/],
      [{ grep: '' }, /pattern is empty/],
      [{ where: 'pkg.name ===' }, /predicate `pkg.name ===` is not a JavaScript expression/],
      [{ where: 'pkg.name === “a”' }, /quotes are curly/],
      [{ where: `'pkg.license === "MIT"'` }, /is only a text in quotes, and no test of pkg/],
      [{ where: '("pkg.bin");' }, /no test of pkg/],
      [{ where: 'x'.repeat(9000) }, /predicate `x+…` is longer than/],
      [{ examples: ['1 => 2', 'kitten sitting => 3'] }, /example `kitten sitting => 3`/],
      [{ export: 'chunk()' }, /export `chunk\(\)` is not a name/],
      [{ words: 'a', ignoreCase: true }, /goes with --grep/],
    ]
    for (const [asked, message] of cases)
      assert.throws(() => questionOf(asked), { code: 'invalid', message })
  })

  it('may have quotes within its predicate, and around its export', () => {
    const where = '"a" in pkg || pkg.name === "b"'
    assert.equal(questionOf({ where }).where, where)
    for (const name of ['"chunk"', " 'chunk' ", '`chunk`', '“chunk”'])
      assert.equal(questionOf({ export: name }).export, 'chunk')
  })

  it('may have slashes around its pattern in the console', () => {
    assert.deepEqual(typedPattern('/child_process/'), { grep: 'child_process', ignoreCase: false })
    assert.deepEqual(typedPattern('/a\\/[/]/gi'), { grep: 'a\\/[/]', ignoreCase: true })
    for (const path of ['/usr/bin', '/usr/local/', '//'])
      assert.equal(typedPattern(path).grep, path)
  })

  it('has its predicate checked without running it', () => {
    questionOf({ where: 'globalThis.predicateRan = true; ' })
    assert.equal(globalThis.predicateRan, undefined)
  })
})
