import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { QuickJS } from 'quickjs-wasi'
import { KiB, MiB } from '../../../../node/limits.ts'
import { capMemory } from '../../../../node/platform/sandbox/engine.ts'
import { sandboxWith } from './scene.ts'

/** The turn fails at `limit` and keeps its log, and the same code then runs in a fresh instance. */
function stopsAt(run, limit: string, what: string, body: string) {
  it(`ends ${what} at ${limit}`, async () => {
    const guarded = `this.log(++turns); if (this.state.calm) return; ${body}`
    const preamble = 'let turns = 0'
    const { error, logs } = await run(guarded, { preamble })
    assert.equal(error.name, 'LimitError', error.message)
    assert.match(error.message, new RegExp(`the limit ${limit} is`))
    assert.deepEqual(logs, ['1'])
    const next = await run(guarded, { preamble, input: { state: '{"calm":true}' } })
    assert.deepEqual([next.ok, next.logs], [true, ['1']])
  })
}

describe('the limits of a turn', () => {
  describe('on computing', () => {
    const { sandbox, run } = sandboxWith({ threads: 1, computeMs: 250, serviceCalls: 1e9 })
    for (const [what, body] of Object.entries({
      'an endless loop that catches': 'for (;;) try { for (;;); } catch {}',
      'an endless loop in promises': 'for (;;) new Promise(() => { for (;;); })',
      'an endless chain of awaits': 'for (;;) await 1',
      'an endless chain of timeouts': 'const again = () => setTimeout(again); again()',
      'endless service calls': "for (;;) await this.use('s').m()",
      'a slow regular expression': "/(a+)+$/.test('a'.repeat(60) + '!')",
      'a slow built-in': "Array(2 ** 32 - 1).join('')",
      'an endless proxy in the state': 'this.state = new Proxy({}, { ownKeys() { for (;;); } })',
    })) {
      stopsAt(run, 'computeMs', what, body)
    }

    it('ends a module that never finishes loading', async () => {
      const { error }: any = await sandbox.describe({ source: 'for (;;);' }, 'default')
      assert.match(error.message, /computeMs/)
    })
  })

  describe('on waiting', () => {
    const { run } = sandboxWith({ threads: 1, durationMs: 500 })

    it('ends a wait for a silent service, whose late answer reaches no other turn', async () => {
      let answerLate
      const silent = () => new Promise(resolve => (answerLate = resolve))
      const body = "this.state = await this.use('s').m()"
      assert.match((await run(body, { callService: silent })).error.message, /durationMs is 0.5 s/)
      const callService = async () => {
        answerLate('"late"')
        await new Promise(setImmediate)
        return '"own"'
      }
      assert.equal((await run(body, { callService })).state, '"own"')
    })

    it('ends a handler that can never settle', async () => {
      assert.match((await run('await new Promise(() => {})')).error.message, /nothing will settle/)
    })
  })

  describe('on size', () => {
    const { run } = sandboxWith({
      threads: 1,
      // On a busy machine, time must not run out first.
      computeMs: 100_000,
      memoryBytes: 4 * MiB,
      stateBytes: KiB,
      valueBytes: KiB,
      argsBytes: 64,
      effects: 20,
      effectsBytes: 4 * KiB,
      receivers: 10,
      serviceCalls: 20,
      serviceArgsBytes: 4 * KiB,
      logLines: 3,
      logLineChars: 200,
    })
    const text = (chars: number) => `'x'.repeat(${chars})`
    const names = (count: number) => `Array.from({ length: ${count} }, (_, n) => 'A' + n + '@a')`
    for (const [limit, what, body] of [
      ['memoryBytes', 'a growing array', 'try { for (const a = []; ; ) a.push({}) } catch {}'],
      ['memoryBytes', 'one huge allocation', 'new Uint8Array(1e9)'],
      [
        'memoryBytes',
        'a promise flood',
        'const f = () => [1, 2].map(() => Promise.resolve().then(f)); f()',
      ],
      ['stackBytes', 'endless recursion', 'const f = () => f() + 1; f()'],
      ['stackBytes', 'deep JSON', "JSON.parse('['.repeat(1e5))"],
      ['stateBytes', 'a large state', "this.state = 'é'.repeat(600)"],
      ['valueBytes', 'a large result', `this.finish(${text(2000)})`],
      [
        'valueBytes',
        'a result that is large once written out',
        `this.finish(Array(9).fill([${text(200)}]))`,
      ],
      ['valueBytes', 'a large service call', `await this.use('s').m(${text(2000)})`],
      ['argsBytes', "a child's large arguments", `this.spawn('default', ${text(100)})`],
      ['effects', 'many effects', 'for (let n = 0; n < 21; n++) this.emit(n)'],
      ['effectsBytes', 'a large broadcast', `this.ask(${names(10)}, ${text(500)}, 'next')`],
      ['receivers', 'a wide broadcast', `this.ask(${names(11)}, 1, 'next')`],
      ['serviceCalls', 'many calls', "for (;;) try { await this.use('s').m() } catch {}"],
      ['serviceArgsBytes', 'heavy calls', `for (;;) this.use('s').m(${text(900)})`],
    ]) {
      stopsAt(run, limit, what, body)
    }

    it('names memory as the end of a promise flood, whichever allocation fails first', async () => {
      const flood = 'const f = () => [1, 2].map(() => Promise.resolve().then(f)); f()'
      for (const count of [0, 20, 40, 60]) {
        const preamble = `const padding = Array.from({ length: ${count} }, () => ({}))`
        assert.match((await run(flood, { preamble })).error.message, /memoryBytes/)
      }
    })

    it('ends a turn whose service answers with more than its memory', async () => {
      for (const sizeBytes of [5 * MiB, 20 * MiB]) {
        const callService = async () => JSON.stringify('x'.repeat(sizeBytes))
        assert.match(
          (await run("await this.use('s').m()", { callService })).error.message,
          /memoryBytes/,
        )
      }
    })

    it('cuts the log, and lets the turn go on', async () => {
      const { ok, logs } = await run(`for (let n = 0; n < 5; n++) this.log(${text(999)})`)
      const line = `${'x'.repeat(199)}…`
      assert.deepEqual(
        [ok, ...logs],
        [true, line, line, line, '… 2 more lines: the limit logLines is 3.'],
      )
    })

    it("caps the engine's whole memory, beyond what QuickJS counts", async () => {
      const wasm = readFileSync(createRequire(import.meta.url).resolve('quickjs-wasi/quickjs.wasm'))
      const vm = await QuickJS.create({ wasm: capMemory(wasm, 8 * MiB) })
      assert.equal(vm.evalCode('new Uint8Array(4e6).length').toNumber(), 4e6)
      assert.throws(() => vm.evalCode('new Uint8Array(9e6)'), /out of memory/)
    })
  })

  describe('on what a tampered runtime puts out', () => {
    const { run } = sandboxWith({ threads: 1 })
    const withEffects = effects => JSON.stringify({ ok: true, handled: true, effects })
    const after = { kind: 'after', id: 1, delayMs: 0, method: 'next', data: '1' }
    const finish = { kind: 'finish', result: '1' }
    const send = { kind: 'send', to: ['A1@a'], draft: { performative: 'inform', content: '1' } }
    const forge = output =>
      run(`const real = JSON.stringify
        JSON.stringify = value => 'ok' in value ? ${JSON.stringify(output)} : real(value)`)

    for (const [what, output, expected] of [
      ['no text', 7, /other than text/],
      ['no JSON', '{', /cannot be decoded/],
      [
        'an unknown effect',
        withEffects([{ kind: 'format-disk' }]),
        /format-disk.kind is not valid/,
      ],
      ['a bad peer name', withEffects([{ kind: 'go', peer: '../x', method: 'm' }]), /go.peer/],
      ['a bad receiver', withEffects([{ ...send, to: ['nobody'] }]), /send.to.0/],
      ['a negative delay', withEffects([{ ...after, delayMs: -1 }]), /after.delayMs/],
      ['a long name', withEffects([{ ...after, method: 'm'.repeat(2000) }]), /fieldChars/],
      ['a repeated id', withEffects([after, after]), /out of order/],
      ['two ends', withEffects([finish, finish]), /more than once/],
      ['a value with a false tag', withEffects([{ ...finish, result: '{"$":1}' }]), /decoded/],
    ] as const) {
      it(`refuses ${what}`, async () => assert.match((await forge(output)).error.message, expected))
    }

    it('drops a forged sender', async () => {
      const forged = { ...send, draft: { ...send.draft, sender: 'HAD@a' } }
      assert.deepEqual((await forge(withEffects([forged]))).effects, [send])
    })
  })
})
