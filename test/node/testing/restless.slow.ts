import assert from 'node:assert/strict'
import { day } from '../../../node/limits.ts'
import { startNetwork } from '../../../node/testing/index.ts'

describe('are-agents/testing, with an agent that never rests', () => {
  it('returns from each call, and gives up skipping a day', async () => {
    const network = await startNetwork(['a'])
    const { a } = network.peers
    const agent = await a.run(new URL('agents/probe.ts', import.meta.url))
    await a.send(agent, ['spin'])
    await assert.rejects(network.advance(day), /Probe1@a never rests/)
    await a.kill(agent)
    await network.advance(day)
  })
})
