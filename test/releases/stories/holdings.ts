import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import type { Story } from '../story.ts'

const source = 'module.exports = text => text.toUpperCase()\n'

export const holdingStories: Record<string, Story> = {
  'packages, a pin and a reservation': {
    since: '0.1.0',
    async write({ lab, a, b }) {
      const manifest = { name: 'shout', description: 'Makes text loud' }
      await b.json('add', lab.package('shout', manifest, { 'index.js': source }))
      await b.json('reserve', '@team', 'b')
      await a.json('search', 'loud')
      await a.json('pin', 'shout')
    },
    async carryOn({ lab, a, b, c }) {
      const { results } = await c.client.call('search', { words: 'loud' })
      assert.deepEqual(
        results.map(({ name, peers }) => [name, peers.toSorted()]),
        [['shout', ['a', 'b']]],
      )
      await c.json('get', 'shout', '--out', lab.path('got'))
      assert.equal(readFileSync(lab.path('got/index.js'), 'utf8'), source)
      assert.match(JSON.stringify(await a.json('pin')), /"shout"/)
      assert.match(JSON.stringify(await b.json('reserve')), /"@team/)
    },
  },

  'settings, and a member who was made an admin': {
    since: '0.1.0',
    async write({ a, c }) {
      await a.json('promote', 'b')
      await c.json('access', 'b', 'owner')
    },
    async carryOn({ b, c }) {
      assert.ok((await b.client.call('status', {})).admin)
      const { members } = await c.json('access')
      assert.equal(members.find(({ peer }) => peer === 'b').level, 'owner')
    },
  },

  'a knowledge base': {
    since: '0.2.0',
    async write({ lab, b }) {
      const file = lab.file('cats.ttl', '<tom> a <Cat> .')
      await b.json('kb', 'load', 'cats', file, '--base', 'http://example.org/')
    },
    async carryOn({ a }) {
      const { answers } = await a.json('query', '?who a <http://example.org/Cat>', '--at', 'b')
      assert.deepEqual(answers, [{ who: '<http://example.org/tom>' }])
    },
  },

  'what mining was taught': {
    since: '0.2.0',
    async write({ a }) {
      await a.json('teach', 'bellow', '--means', 'loud')
    },
    async carryOn({ a }) {
      const { taught } = await a.json('domains')
      assert.match(JSON.stringify(taught), /bellow.*loud/)
    },
  },

  'a mined program that was accepted': {
    since: '0.2.0',
    async write({ a }) {
      const { id, expression } = await a.json('mine', 'make text loud', '--example', '"a" => "A"')
      await a.json('accept', String(id))
      return { id, expression }
    },
    async carryOn({ a }, { id, expression }) {
      const [row] = await a.json('history')
      assert.deepEqual([row.id, row.expression, row.verdict], [id, expression, 'accepted'])
    },
  },
}
