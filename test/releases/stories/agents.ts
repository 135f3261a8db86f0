import assert from 'node:assert/strict'
import { day, minute } from '../../../node/limits.ts'
import { eventually, type PeerProcess } from '../../end-to-end/processes.ts'
import { order, run, type Story } from '../story.ts'

/** Waits until a keeper has as many notes, and checks that they are these. */
export async function hasNotes(peer: PeerProcess, agent: string, expected: unknown[]) {
  const answer = await eventually(`${agent} to note ${expected}`, async () => {
    const content = await peer.ask(agent, {})
    return content.notes.length >= expected.length && content
  })
  assert.deepEqual(answer.notes, expected)
  return answer
}

export const agentStories: Record<string, Story> = {
  'an agent at rest, with its state, timers, events, log and journey': {
    since: '0.1.0',
    async write({ a }) {
      const agent = await run(a, 'keeper', '--name', 'resting')
      await order(a, agent, { note: 'first', log: 'a line', remindInMs: 30 * minute })
      await order(a, agent, { remindInMs: 20 * day })
      await a.json('move', agent, 'b')
      await a.json('inspect', agent)
      await a.json('trace', agent)
      return agent
    },
    async carryOn({ a, c }, agent) {
      const notes = ['first', `after ${30 * minute}`]
      const { at, odd } = await hasNotes(c, agent, notes)
      assert.deepEqual([at, odd], ['b', `0 ${2n ** 70n + 1n} 7 undefined`])
      await a.client.call('move', { agent, peer: 'c' })
      assert.equal((await a.client.call('inspect', { agent })).timers.length, 1)
      await eventually('its events', async () => (await a.emitted(agent)).length >= 2)
      assert.deepEqual(await a.emitted(agent), notes)
      assert.match(JSON.stringify(await a.json('logs', agent)), /a line/)
      const { verified, hops } = await a.json('trace', agent, '--verify')
      assert.deepEqual([verified, hops.at(-1).to], [true, 'c'])
    },
  },

  'an agent in flight, of which one piece has arrived': {
    since: '0.1.0',
    async write({ a, stall }) {
      const agent = await run(a, 'keeper', '--args', '300000')
      const stalled = stall(agent, body => body.port === 'transferData' && body.offset > 0)
      await a.json('send', agent, '--content', '{go: "b"}')
      await stalled
      return agent
    },
    async whileCIsOff({ a }, agent) {
      assert.equal((await a.json('agents')).find(row => row.agent === agent).state, 'migrating')
    },
    async carryOn({ a }, agent) {
      const { at, ballastBytes } = await hasNotes(a, agent, ['arrived at b'])
      assert.deepEqual([at, ballastBytes], ['b', 300_000])
    },
  },

  'an agent in doubt, which has arrived without its sender hearing of it': {
    since: '0.1.0',
    async write({ a, stall }) {
      const agent = await run(a, 'keeper')
      const stalled = stall(agent, body => body.port === 'endTransfer')
      await a.json('send', agent, '--content', '{go: "c"}')
      await stalled
      return agent
    },
    async whileCIsOff({ a }, agent) {
      const row = (await a.json('agents')).find(row => row.agent === agent)
      assert.ok(row.inDoubt, JSON.stringify(row))
    },
    async carryOn({ a, b }, agent) {
      assert.equal((await hasNotes(b, agent, ['arrived at c'])).at, 'c')
      await eventually('the old copy to go', async () => !(await a.residents()).includes(agent))
    },
  },

  'a suspended agent, with mail in its inbox and an event that failed': {
    since: '0.1.0',
    async write({ a }) {
      const agent = await run(a, 'keeper')
      await a.json('send', agent, '--content', '{failAt: "a", note: "retried"}')
      await order(a, agent, {})
      await a.json('suspend', agent)
      await a.json('send', agent, '--content', '{note: "waited"}')
      return agent
    },
    async carryOn({ a }, agent) {
      const rows = await a.client.call('agents', {})
      assert.equal(rows.find(row => row.agent === agent)?.state, 'suspended')
      await a.client.call('resume', { agent })
      await hasNotes(a, agent, ['waited'])
      await a.client.call('move', { agent, peer: 'b' })
      await a.client.call('retry', { agent })
      await hasNotes(a, agent, ['waited', 'retried'])
    },
  },

  'a checkpoint to recover from': {
    since: '0.1.0',
    async write({ a }) {
      const agent = await run(a, 'keeper')
      await order(a, agent, { note: 'kept', checkpoint: true })
      const { id } = await eventually('the checkpoint', async () =>
        (await a.json('checkpoints', agent)).find(({ cause }) => cause !== 'launch'),
      )
      await order(a, agent, { note: 'lost' })
      await a.json('move', agent, 'c')
      return { agent, id }
    },
    async carryOn({ a }, { agent, id }) {
      await a.client.call('recover', { agent, checkpoint: id })
      assert.equal((await hasNotes(a, agent, ['kept'])).at, 'a')
    },
  },

  'the sealed result of an ended agent, and its living child': {
    since: '0.1.0',
    async write({ a }) {
      const agent = await run(a, 'keeper')
      const { child } = await order(a, agent, { spawn: 'b', seal: 'a secret', finish: true })
      await order(a, child, { note: 'born' })
      await a.json('result', agent, '--wait')
      return { agent, child }
    },
    async carryOn({ a }, { agent, child }) {
      assert.match(JSON.stringify(await a.result(agent)), /a secret/)
      assert.equal((await hasNotes(a, child, ['born'])).at, 'b')
    },
  },
}
