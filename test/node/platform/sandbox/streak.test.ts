import assert from 'node:assert/strict'
import { turnInput } from '../../../agents/guest/turn-input.ts'
import { sandboxWith } from './scene.ts'

const source = `const { RootAgent } = require('are-agents/agent')
  exports.default = class Adder extends RootAgent {
    onMessage({ content }) {
      this.state.sum += content
      if (content === 0) this.emit('zero')
    }
  }`

const messageOf = (content: number): any => ({ performative: 'inform', content: `${content}` })

describe('a streak of turns', () => {
  const add = (sandbox, first: number, ...rest: number[]) =>
    sandbox.run({
      codeKey: 'adder',
      loadCode: () => ({ source }),
      input: turnInput({
        state: '{"sum":0}',
        event: { kind: 'message', message: messageOf(first) },
        followers: rest.map(messageOf),
      }),
    })
  const patient = sandboxWith({ streakMs: 60_000 }).sandbox
  const hasty = sandboxWith({ streakMs: 0 }).sandbox

  it('reads every message in one trip while only the state changes', async () => {
    const { state, streak } = await add(patient, 1, 2, 4)
    assert.deepEqual([state, streak], ['{"sum":7}', { turns: 2, state: '{"sum":3}' }])
  })

  it('ends with the first turn that has an effect', async () => {
    const { state, streak, effects } = await add(patient, 1, 0, 4)
    assert.deepEqual([state, streak.turns, effects.length], ['{"sum":1}', 1, 1])
  })

  it('ends when its time is up', async () => {
    const { state, streak } = await add(hasty, 1, 2, 4)
    assert.deepEqual([state, streak], ['{"sum":1}', { turns: 0 }])
  })
})
