import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { sandboxWith } from './scene.ts'

const source = (value: unknown) => JSON.stringify(value) ?? 'undefined'
const pick = (...values: unknown[]) => fc.constantFrom(...values)
const some = (fields: object) =>
  fc.option(fc.record(fields, { requiredKeys: [] }), { nil: undefined }).map(source)
const spell = (parts: TemplateStringsArray, ...holes: fc.Arbitrary<unknown>[]) =>
  fc.tuple(...holes).map(values => String.raw(parts, ...values))

const locale = pick(
  undefined,
  [],
  'de-DE',
  'sv',
  'tr',
  'ja-JP-u-ca-japanese',
  'ar-EG',
  'th',
  'zz',
  ['zz', 'fr'],
  'no_good',
).map(source)
const text = fc
  .string({ unit: pick(...'aAbiIıİzZäÉß 1029.日本語ไทย', '\u0301', '👩‍👧', '\ud800') })
  .map(source)
const number = fc
  .oneof(fc.double(), fc.integer(), pick('-0', '12345678901234567890123n', 'null'))
  .map(it => `(${it})`)
const time = fc.oneof(fc.integer({ min: -4e12, max: 4e12 }), pick('NaN'))
const style = pick('long', 'short', 'narrow')
const collation = some({
  numeric: fc.boolean(),
  sensitivity: pick('base', 'accent', 'odd'),
  caseFirst: pick('upper'),
})
const numbering = some({
  style: pick('currency', 'percent', 'unit'),
  currency: pick('EUR', 'JPY'),
  unit: pick('liter'),
  notation: pick('compact', 'scientific'),
  maximumFractionDigits: pick(0, 3, '2', 500),
  useGrouping: pick(false, 'always'),
})
const dating = fc.oneof(
  some({
    timeZone: pick('Asia/Tokyo', 'America/St_Johns', 'Mars/Base'),
    hour12: fc.boolean(),
    era: style,
    timeZoneName: pick('short'),
  }),
  some({ dateStyle: pick('full', 'short'), timeStyle: pick('long') }),
  some({ weekday: style, month: style, minute: pick('2-digit'), dayPeriod: style }),
)

const call = fc.oneof(
  spell`${text}.localeCompare(${text}, ${locale}, ${collation})`,
  spell`[${text}, ${text}, ${text}].sort(new Intl.Collator(${locale}, ${collation}).compare)`,
  spell`${text}.toLocale${pick('Upper', 'Lower')}Case(${locale})`,
  spell`${number}.toLocaleString(${locale}, ${numbering})`,
  spell`[${number}, null, new Date(${time}), Uint16Array.of(5000)].toLocaleString(${locale})`,
  spell`Intl.NumberFormat(${locale}, ${numbering}).${pick('format', 'formatToParts', 'formatRange', 'resolvedOptions')}(${number}, ${number})`,
  spell`new Date(${time}).toLocale${pick('', 'Date', 'Time')}String(${locale}, ${dating})`,
  spell`new Intl.DateTimeFormat(${locale}, ${dating}).${pick('format', 'formatToParts', 'formatRangeToParts', 'resolvedOptions')}(new Date(${time}), ${time})`,
  spell`new Intl.PluralRules(${locale}, ${some({ type: pick('ordinal') })}).select(${number})`,
  spell`new Intl.RelativeTimeFormat(${locale}, ${some({ style, numeric: pick('auto') })}).format(${number}, ${pick('"day"', '"eon"')})`,
  spell`new Intl.ListFormat(${locale}, ${some({ style })}).format(new Set([${text}, 'b', ${pick('"c"', 3)}]))`,
  spell`new Intl.DisplayNames(${locale}, ${some({ type: pick('region', 'language') })}).of(${pick('"DE"', '"pt-BR"')})`,
  spell`[...new Intl.Segmenter(${locale}, ${some({ granularity: pick('word', 'sentence') })}).segment(${text})]`,
  spell`new Intl.Segmenter().segment(${text}).containing(${fc.nat(8)})`,
  spell`(it => [String(it), it.region, it.hourCycle, it.numeric, it.minimize().baseName, 1e4.toLocaleString(it)])(new Intl.Locale(${locale}, ${some({ hourCycle: pick('h23') })}).maximize())`,
  spell`Intl.${pick('getCanonicalLocales', 'Collator.supportedLocalesOf')}(${locale})`,
)

const attempts = (calls: string[]) =>
  `[${calls.map(it => `() => ${it}`)}].map(call => { try { return JSON.stringify([call()]) } catch (error) { return error.name } })`

describe('Intl in the sandbox', () => {
  const { run } = sandboxWith({ threads: 1, computeMs: 100_000 })
  const resultOf = async (expression: string, turn = {}) => {
    const outcome = await run(`this.state = ${expression}`, turn)
    assert.ok(outcome.ok, outcome.error?.message)
    return JSON.parse(outcome.state)
  }
  const inNode = (env: object, input: string, ...flags: string[]) =>
    JSON.parse(
      execFileSync(process.execPath, [...flags, '-'], {
        input,
        env: { ...process.env, ...env },
        encoding: 'utf8',
        maxBuffer: 1e8,
      }),
    )
  async function agrees(calls: string[]) {
    const expected = inNode(
      { LC_ALL: 'en_US.UTF-8', TZ: 'UTC' },
      `console.log(JSON.stringify(${attempts(calls)}))`,
    )
    const got = await resultOf(attempts(calls))
    for (const [index, one] of calls.entries())
      assert.deepEqual([one, got[index]], [one, expected[index]])
  }

  it('gives what Node gives', () => agrees(fc.sample(call, { seed: 20040901, numRuns: 1500 })))

  it('segments a long text as Node does', () => {
    const long = `('Mr. Lee isn’t here.  3.14 日本語の文章です。👩‍👧🇩🇪🇫🇷 '.repeat(150) + 'x'.repeat(7000) + ' End')`
    return agrees(
      ['grapheme', 'word', 'sentence'].map(
        granularity =>
          `Array.from(new Intl.Segmenter('en', { granularity: '${granularity}' }).segment(${long}), it => it.index)`,
      ),
    )
  })

  it("has one locale and time zone, whatever the machine's are", () => {
    const body = `this.state = [['z', 'Émile', 'ä', 'Bob'].sort((a, b) => a.localeCompare(b)).join(),
      1234.5.toLocaleString(), 1234.5.toLocaleString('zz'), new Date(0).toLocaleTimeString('en-GB'), new Date(0).getHours()]`
    const script = `globalThis.after = () => {}
      await import(${source(new URL('../../../../node/platform/polyfill.ts', import.meta.url))})
      const { sandboxWith } = await import(${source(new URL('scene.ts', import.meta.url))})
      console.log((await sandboxWith().run(${source(body)})).state)`
    const got = inNode(
      { LC_ALL: 'sv_SE.UTF-8', TZ: 'Asia/Tokyo' },
      script,
      '--import=tsx',
      '--input-type=module',
    )
    assert.deepEqual(got, ['ä,Bob,Émile,z', '1,234.5', '1,234.5', '00:00:00', 0])
  })

  it("formats the sandbox's own time when it is given none", async () => {
    const turn = { stopsClock: true, input: { now: Date.UTC(2001, 1, 3) } }
    assert.equal(await resultOf("new Intl.DateTimeFormat('sv').format()", turn), '2001-02-03')
  })

  it('refuses by name what would hold up the host', async () => {
    for (const [limit, body] of [
      ['intlChars', "'x'.repeat(1e5).localeCompare('y')"],
      ['intlChars', "new Intl.ListFormat().format(Array(1e5).fill('x'))"],
      ['intlSettingsChars', "new Intl.Locale('x'.repeat(5000))"],
    ]) {
      assert.match((await run(body)).error.message, new RegExp(`the limit ${limit} is`))
    }
    assert.equal(await resultOf("new Intl.NumberFormat().format('1e999999999')"), '∞')
  })
})
