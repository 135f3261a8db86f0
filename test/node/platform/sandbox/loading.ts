import assert from 'node:assert/strict'
import { turnLimits } from '../../../../node/limits.ts'
import { sandboxWith } from './scene.ts'

const listOf = (item: string, bytes: number) =>
  `[${Array(Math.floor((bytes - 2) / (Buffer.byteLength(item) + 1))).fill(item)}]`

/** The promise that what was stored can be loaded, with the limits on size divided by `scale`. */
export function itCanAlwaysBeLoaded(scale: number) {
  const names = ['memoryBytes', 'stateBytes', 'loadedStateBytes', 'valueBytes'] as const
  const limits = Object.fromEntries(names.map(name => [name, turnLimits[name] / scale]))
  const { run } = sandboxWith({ ...limits, threads: 1, computeMs: 100_000 })
  let peers = 0
  /** On a new instance, as at another peer, with an event as large as a message can be. */
  const empty = (state: string, item: string) =>
    run('this.finish(this.state.length); this.state = []', {
      codeKey: `peer ${++peers}`,
      input: { state, event: { kind: 'start', args: listOf(item, limits.valueBytes) } },
    })

  const kinds = [
    ['lines with a wide character', "'€' + 'x'.repeat(1000)", 1006, 'stateBytes'],
    ['empty objects', '({})', 84, 'loadedStateBytes'],
    ['one short text many times', "'€'", 120, 'loadedStateBytes'],
    ['small maps', "new Map([['€', n]])", 300, 'loadedStateBytes'],
  ] as const
  // At their real size, the others take minutes.
  for (const [what, item, itemBytes, limit] of scale === 1 ? kinds.slice(0, 1) : kinds) {
    it(`grows with ${what} until it is refused by name, and then still loads`, async () => {
      let state = '[]'
      let count = Math.floor(limits[limit] / itemBytes / 2)
      for (let refusals = 0; refusals < 4; ) {
        const grow = `for (let n = 0; n < ${count}; n++) this.state.push(${item})`
        const outcome = await run(grow, { input: { state } })
        if (outcome.ok) state = outcome.state
        else {
          assert.match(outcome.error.message, /the limit (stateBytes|loadedStateBytes) is/)
          count = Math.ceil(count / 2)
          refusals++
        }
      }
      const { length } = JSON.parse(state)
      assert.ok(length > limits[limit] / itemBytes / 2)
      for (const part of ['{}', '[[]]', `"€${'x'.repeat(1000)}"`]) {
        const outcome = await empty(state, part)
        assert.deepEqual(outcome.effects ?? outcome.error, [
          { kind: 'finish', result: `${length}` },
        ])
      }
    })
  }

  it('loads one that an earlier release stored and could not load', async () => {
    // That release wrote an object out wherever it was held.
    for (const state of [
      listOf('{"a":1}', limits.stateBytes * 0.6),
      listOf(`"€${'x'.repeat(1000)}"`, limits.stateBytes),
    ]) {
      const outcome = await empty(state, '"a message"')
      assert.equal(outcome.state ?? outcome.error.message, '[]')
    }
  })
}
