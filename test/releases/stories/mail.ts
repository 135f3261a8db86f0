import assert from 'node:assert/strict'
import { eventually } from '../../end-to-end/processes.ts'
import { order, run, type Story } from '../story.ts'
import { hasNotes } from './agents.ts'

export const mailStories: Record<string, Story> = {
  'mail that waits for a peer that is off': {
    since: '0.1.0',
    async write({ b, c }) {
      const [sender, to] = [await run(b, 'keeper'), await run(c, 'keeper')]
      await order(b, sender, { to, inform: [1] })
      await eventually('the mail', async () => (await order(c, to, {})).notes.length > 0)
      return { sender, to }
    },
    whileCIsOff: ({ b }, { sender, to }) => order(b, sender, { to, inform: [2, 3] }),
    async carryOn({ b }, { sender, to }) {
      await b.ask(sender, { to, inform: [4] })
      await hasNotes(b, to, [1, 2, 3, 4])
    },
  },

  'a question that is still open': {
    since: '0.1.0',
    async write({ a, b }) {
      const [asker, asked] = [await run(a, 'keeper'), await run(b, 'keeper')]
      await order(a, asker, { ask: asked })
      await eventually('the question', async () => (await b.json('inspect', asked)).data.held)
      return { asker, asked }
    },
    async carryOn({ a }, { asker, asked }) {
      await a.ask(asked, { release: true })
      await hasNotes(a, asker, ['at last'])
    },
  },

  'a conversation, open on both sides': {
    since: '0.2.0',
    async write({ a, b }) {
      const seller = await run(b, 'haggler')
      const buyer = await run(a, 'haggler', '--args', JSON.stringify(seller))
      await eventually('the enquiry', async () =>
        JSON.stringify(await b.json('inspect', seller)).includes('thinking'),
      )
      return buyer
    },
    async carryOn({ a }, buyer) {
      assert.deepEqual(await a.result(buyer), ['Emma', 12])
    },
  },

  'middle agents, and an offer': {
    since: '0.2.0',
    async write({ a, b }) {
      await a.json('services', 'start')
      const agent = await run(b, 'printer')
      await eventually('the offer', async () =>
        JSON.stringify(await a.json('services')).includes(agent),
      )
      return agent
    },
    async carryOn({ c }, agent) {
      assert.match(JSON.stringify(await c.json('services', 'print')), new RegExp(agent))
    },
  },
}
