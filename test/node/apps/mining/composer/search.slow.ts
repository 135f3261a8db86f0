import assert from 'node:assert/strict'
import { parseExample } from '../../../../../agents/apps/packages/formats/example.ts'
import { composerLimits } from '../../../../../node/apps/mining/composer/limits.ts'
import { chainOf, useComposer } from './scene.ts'

describe('the composition search', () => {
  const { compose, ask } = useComposer({
    texts: [
      {},
      `export const shout = text => text + '!'
      export const mirror = text => [...text].reverse().join('')
      export const bracket = text => '[' + text + ']'
      export const stutter = text => text[0] + '-' + text
      export const vowelless = text => text.replace(/[aeiou]/g, '')
      export const gap = (one, other) => one.length * 100 + other.length
      export const isShort = text => text.length < 4
      /** Gives the text in a frame. */
      export const f7 = (mark, text) => mark + text + mark`,
    ],
    ruler: [
      { description: 'Draws a rule under a text' },
      `export default (text, { width = 3, dotted = false } = {}) =>
        text + (dotted ? '.' : '_').repeat(width)`,
      { 'index.d.ts': 'interface Options {\n  width?: number\n  dotted?: boolean\n}' },
    ],
    money: [
      {},
      `class Amount { #cents; constructor(cents) { this.#cents = cents }
        format(sign) { return sign + this.#cents / 100 } }
      export const amount = cents => new Amount(cents)
      export class Ledger { total(list) { return list.reduce((a, b) => a * 2 + b) } }`,
    ],
    later: [
      {},
      'export const triple = async n => { await new Promise(r => setTimeout(r, 999)); return n * 3 }',
    ],
    days: [{}, 'export const dayAfter = text => new Date(Date.parse(text) + 864e5)'],
    'plain-slug': [{}, "export default text => text.replace(/ /g, '-')"],
    'strict-slug': [{}, "export default text => text.replace(/[^a-z]+/g, '-')"],
    unruly: [
      {},
      `let calls = 0
      export const spin = () => { for (;;); }
      export const hog = text => text.repeat(1e9)
      export const lucky = () => Math.random() < 2 ? 'cba' : ''
      export const flip = text => (calls++ > 0 ? [...text].reverse().join('') : text + text)`,
    ],
    rekey: [
      { description: 'Renames the keys of an object' },
      `export function upperKeys(data, depth = 1) {
        if (depth === 0 || typeof data !== 'object') return data
        const entries = Object.entries(data)
        return Object.fromEntries(entries.map(([k, v]) => [k.toUpperCase(), upperKeys(v, depth - 1)]))
      }`,
      { 'index.d.ts': 'export declare function upperKeys(data: unknown, depth?: number): unknown' },
    ],
    mailbox: [
      { description: 'Takes an email address apart' },
      `export const f = text => ({ a: { b: { c: text.slice(text.lastIndexOf('@') + 1) } } })`,
    ],
    broken: [{}, 'throw new Error("no")'],
  })

  // A search that finds nothing uses all its calls, and these few packages need far fewer.
  const { quick } = composerLimits.probes
  before(() => Object.assign(composerLimits.probes, { quick: 1000 }))
  after(() => Object.assign(composerLimits.probes, { quick }))

  it('takes no constant for a separator that no example has', async () => {
    const found = await compose(
      'bracket it, as in "house style guide"',
      ['"ab" => "[ab]"'],
      ['texts'],
    )
    assert.equal(found.expression, 'bracket(text)')
  })

  it("lets only the peer's owner name a payer, and keeps a place for its searches", async () => {
    const examples = [parseExample('"a" => "a!"')]
    const check = { program: chainOf('ruler'), examples, payer: 'another' }
    await assert.rejects(ask('check', check, 'guest@there', 'guest'), /may name another payer/)

    const candidates = [{ name: 'texts', version: '1.0.0' }]
    const request = { text: 'shout', examples, parts: [{ words: 'shout', candidates }] }
    const others = [...'abcdefgh'].map(guest => ask('search', request, 'guest@there', guest))
    assert.notEqual((await ask('search', request)).cursor, 'waiting')
    await Promise.all(others)
  })

  const programs: [what: string, request: string, examples: string[], expression: string][] = [
    [
      'chains four calls',
      'mirror it, then stutter, then shout, then bracket',
      ['"abc" => "[c-cba!]"'],
      'bracket(shout(stutter(mirror(text))))',
    ],
    [
      "goes against the request's order",
      'bracket, then shout',
      ['"a" => "[a!]"'],
      'bracket(shout(text))',
    ],
    [
      'gives an argument to a later step',
      'shout, then the gap',
      ['"a", "bcd" => 302', '"xy", "z" => 103'],
      'gap(text2, shout(text1))',
    ],
    [
      'makes the same step on two arguments',
      'make both vowelless, then their gap',
      ['"banana", "kiwi" => 302', '"pea", "grape" => 103'],
      'gap(vowelless(text1), vowelless(text2))',
    ],
    [
      "maps over a list, between the language's own steps",
      'mirror each word',
      ['"ab cd" => "ba dc"', '"one two six" => "eno owt xis"'],
      'text.split(/\\s+/).filter(Boolean).map(item => mirror(item)).join(" ")',
    ],
    [
      'filters a list',
      'keep the short ones',
      ['["ab", "abcde", "c"] => ["ab", "c"]'],
      'list.filter(item => isShort(item))',
    ],
    [
      'takes a named character, and reads comments',
      'frame it in asterisks',
      ['"ab" => "*ab*"'],
      'f7("*", text)',
    ],
    [
      'sets options by their words',
      'draw a dotted rule of width 5',
      ['"a" => "a....."'],
      'ruler(text, { dotted: true, width: 5 })',
    ],
    [
      "calls a result's method",
      'format the amount with "€"',
      ['250 => "€2.5"'],
      'amount(number).format("€")',
    ],
    [
      'makes an instance of a class',
      'total by the ledger',
      ['[10, 20, 30] => 110'],
      'new Ledger().total(list)',
    ],
    [
      'awaits each item',
      'triple every number',
      ['[1, 5] => [3, 15]'],
      'await Promise.all(list.map(item => triple(item)))',
    ],
    [
      'passes a date on',
      'the day after, then as an iso date',
      ['"2024-02-28" => "2024-02-29"'],
      'dayAfter(text).toISOString().slice(0, 10)',
    ],
    [
      'keeps a step that was asked for and changes no example',
      'make it vowelless, then shout',
      ['"xyz" => "xyz!"'],
      'shout(vowelless(text))',
    ],
  ]
  for (const [what, request, examples, expression] of programs) {
    it(what, async () => {
      const found = await compose(request, examples, ['texts', 'ruler', 'money', 'later', 'days'])
      assert.equal(found.expression, expression)
    })
  }

  it('shows an input on which a rival differs, and leaves out what the user rejected', async () => {
    const asked = [
      'make a plain slug',
      ['"big cat" => "big-cat"'],
      ['plain-slug', 'strict-slug'],
    ] as const
    const found = await compose(asked[0], [...asked[1]], [...asked[2]])
    assert.equal(found.expression, 'plainSlug(text)')
    assert.ok(found.rivals.every((it: any) => !it.expression.includes('plainSlug')))
    const { args, chosen, rival } = found.rivals[0].difference
    const check = (name: string, result: string) =>
      ask('check', { program: chainOf(name), examples: [parseExample(`${args} => ${result}`)] })
    assert.equal((await check('plain-slug', chosen)).fits, true)
    assert.equal((await check('strict-slug', rival)).fits, true)
    assert.equal((await check('plain-slug', rival)).fits, false)

    const next = await compose(asked[0], [...asked[1]], [...asked[2]], {
      rejected: [found.program],
    })
    assert.equal(next.expression, 'strictSlug(text)')
  })

  it('is not misled or held up by packages that keep state, draw lots, spin or fail', async () => {
    const found = await compose(
      'flip it, lucky spin',
      ['"abc" => "cba"'],
      ['unruly', 'broken', 'absent', 'texts'],
    )
    assert.equal(found.expression, 'mirror(text)')
    const reasons = Object.fromEntries(found.untried.map((it: any) => [it.name, it.reason]))
    assert.match(reasons.broken, /fails as it loads/)
    assert.match(reasons.absent, /No peer has it/)
  })

  it('names the words that no step uses, with an input that shows the difference', async () => {
    const found = await compose('count the vowels', ['"aeiou" => 5', '"oui" => 3'], [])
    assert.deepEqual([found.expression, found.unusedWords], ['text.length', ['vowels']])
    const text = parseExample(`${found.settlingInput.args} => 0`).args[0] as string
    assert.equal(found.settlingInput.gives, String(text.length))
    assert.notEqual(text.match(/[aeiou]/g)!.length, text.length)
  })

  it('takes no word for used only because a function was recommended for its part', async () => {
    const candidates = [{ name: 'texts', version: '1.0.0' }]
    const parts = [{ words: 'shout politely', synonyms: ['shout'], candidates }]
    const found = await compose('shout politely', ['"a" => "a!"'], [], { parts })
    assert.deepEqual([found.expression, found.unusedWords], ['shout(text)', ['politely']])
  })

  it('has no doubt where steps, constants and options use every word', async () => {
    const text = 'draw a dotted rule of width 5, for a text like abc'
    const found = await compose(text, ['"a" => "a....."'], ['ruler'])
    assert.deepEqual([found.unmatched, found.unusedWords, found.settlingInput], [[], [], undefined])
  })

  it('passes no argument against its declared type', async () => {
    const found = await compose('upper keys, deeply', ['{a: {b: 1}} => {A: {B: 1}}'], ['rekey'])
    assert.equal(found.expression, 'upperKeys(data, Infinity)')
    assert.match(found.settlingInput.gives, /EXTRA\W+A\W+B\W+1/)
  })

  it('edits no JSON as text, unless JSON is asked for', async () => {
    const examples = ['{a: {b: {c: {d: 1}}}} => {A: {B: {C: {D: 1}}}}']
    const unasked = await compose('upper case keys', examples, [], { effort: 'quick' })
    assert.equal(unasked.kind, 'none', unasked.expression)
    const asked = await compose('stringify, then upper case, then parse', examples, [])
    assert.equal(asked.expression, 'JSON.parse(JSON.stringify(data).toUpperCase())')
  })

  it('makes no second step where one is to do it all, and none does', async () => {
    const oneStep = (example: string) => compose('shout', [example], ['texts'], { oneStep: true })
    assert.equal((await oneStep('"a" => "a!"')).expression, 'shout(text)')
    assert.equal((await oneStep('"a" => "a!!"')).kind, 'none')
  })

  it('prefers a package that is for the words to cutting text, or names the package', async () => {
    const examples = ['"ann@a.org" => "a.org"', '"bo@site.net" => "site.net"']
    const text = 'the host of an email address'
    assert.equal((await compose(text, examples, ['mailbox'])).expression, 'f(text).a.b.c')

    const { expression, unmatched, passedOver } = await compose(text, examples, ['broken'])
    assert.match(expression, /split\("@"\)/)
    assert.deepEqual([unmatched, passedOver[0].name], [[0], 'broken'])
    assert.match(passedOver[0].reason, /fails as it loads/)
  })

  it('says what is missing long before it gives up', async () => {
    const candidates = ['plain-slug', 'texts'].map(name => ({ name, version: '1.0.0' }))
    const parts = ['make a plain slug', 'translate to French'].map(words => ({ words, candidates }))
    const examples = ['"big cat" => "big-chat"', '"big dog" => "big-chien"'].map(parseExample)
    const request = { text: 'make a plain slug, then translate to French', examples, parts }
    let report: any = { progress: {} }
    while (!report.outcome && !report.progress.shortfall)
      report = await ask('search', { ...request, cursor: report.cursor }, 'impatient@here')
    assert.deepEqual([report.outcome, report.progress.shortfall.missing], [undefined, [1]])
  })

  it('names the missing function and the closest attempt', async () => {
    const examples = ['"big cat" => "big-chat"', '"big dog" => "big-chien"']
    const text = 'make a plain slug, then translate to French'
    const { kind, missing, closest } = await compose(text, examples, ['plain-slug'], {
      effort: 'quick',
    })
    assert.deepEqual([kind, missing], ['none', [1]])
    assert.equal(closest.expression, 'plainSlug(text)')
    assert.deepEqual(closest.results, ['"big-cat"', '"big-dog"'])
  })

  it('begins again when its cursor is from before a restart', async () => {
    const part = { words: 'shout', candidates: [{ name: 'texts', version: '1.0.0' }] }
    const request = { text: 'shout', examples: [parseExample('"a" => "a!"')], parts: [part] }
    let report: any = { cursor: 'long gone' }
    while (report.cursor) report = await ask('search', { ...request, cursor: report.cursor })
    assert.equal(report.outcome.expression, 'shout(text)')
  })

  it('refuses examples with different numbers of arguments', async () => {
    await assert.rejects(compose('add', ['1 => 1', '1, 2 => 3'], []), /same number of arguments/)
  })
})
