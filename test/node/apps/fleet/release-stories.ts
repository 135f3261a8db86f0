import assert from 'node:assert/strict'
import { eventually } from '../../../end-to-end/processes.ts'
import { hasNotes } from '../../../releases/stories/agents.ts'
import { agentFile, order, run, type Story } from '../../../releases/story.ts'

export const stories: Record<string, Story> = {
  'an agent that was upgraded away from home': {
    since: '0.2.0',
    async write({ a }) {
      const agent = await run(a, 'keeper')
      await order(a, agent, { note: 'first' })
      await a.json('move', agent, 'b')
      await a.json('upgrade', agent, agentFile('keeper-two'))
      return agent
    },
    async carryOn({ a }, agent) {
      await a.client.call('move', { agent, peer: 'c' })
      assert.equal((await a.json('upgrade', agent, agentFile('keeper-three'))).version, 3)
      await hasNotes(a, agent, ['first', 'was version 0', 'was version 2'])
    },
  },

  'a schedule whose time came while the peer was off': {
    since: '0.2.0',
    async write({ a }) {
      const cron = `${(new Date().getUTCMinutes() + 30) % 60} * * * *`
      await run(a, 'echo', '--cron', cron, '--tz', 'UTC', '--name', 'hourly', '--args', '"tick"')
    },
    async carryOn({ a }) {
      const runs = await eventually('a run', async () => {
        const [{ runs }] = await a.client.call('schedules', { schedule: 'hourly' })
        return runs.length > 0 && runs
      })
      assert.deepEqual(await Promise.all(runs.map(({ agent }) => a.result(agent))), ['tick'])
    },
  },

  'a group, with an upgrade that waits for a peer': {
    since: '0.2.0',
    async write({ a, c }) {
      await run(a, 'keeper', '--at', 'all', '--group', 'keepers')
      const members = await a.json('agents', '--group', 'keepers')
      const { agent } = members.find(({ peer }) => peer === 'c')
      await order(c, agent, { note: 'at c' })
      await eventually('its event', async () => (await a.emitted(agent)).length > 0)
      return agent
    },
    whileCIsOff: ({ a }) => a.json('upgrade', '--group', 'keepers', agentFile('keeper-two')),
    async carryOn({ a }, agent) {
      assert.equal((await hasNotes(a, agent, ['at c', 'was version 0'])).at, 'c')
      const { id, peer, value } = await a.json('events', '--group', 'keepers')
      assert.deepEqual([id, peer, value], [1, 'c', 'at c'])
    },
  },
}
