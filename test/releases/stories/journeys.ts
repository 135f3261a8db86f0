import assert from 'node:assert/strict'
import { eventually } from '../../end-to-end/processes.ts'
import { order, run, type Story } from '../story.ts'

export const journeyStories: Record<string, Story> = {
  'a journey that is away, and waits for a step at a peer that is off': {
    since: '0.3.0',
    async write({ a }) {
      const agent = await run(a, 'pilgrim')
      await a.finds(agent, 'b')
      return { agent, drawn: await order(a, agent, 'What have you drawn?') }
    },
    async whileCIsOff({ a }, { agent }) {
      await a.json('send', agent, '--performative', 'inform')
      await eventually('the step to be ordered', async () => {
        const { journey } = await a.json('inspect', agent)
        return journey.waits[0]?.what === 'run count at c'
      })
    },
    async carryOn({ a }, { agent, drawn }) {
      const values = [2, [4, 6, 8], 'E', null]
      assert.deepEqual(await a.result(agent), { drawn, values, late: 'number', here: 'b' })
    },
  },
  'a grant': {
    since: '0.3.0',
    write: ({ b }) => b.json('allow', 'exec', '--to', 'a').then(() => null),
    async carryOn({ a }) {
      const { stdout } = await a.are('exec', '--json', '--at', 'b', '--', 'echo', 'granted')
      assert.equal(JSON.parse(stdout)[0].value.stdout, 'granted\n')
    },
  },
}
