import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import type { Story } from '../../../releases/story.ts'

const source = 'module.exports = text => text.toUpperCase()\n'

export const stories: Record<string, Story> = {
  'packages, a pin and a reservation': {
    since: '0.1.0',
    async write({ lab, a, b }) {
      const manifest = { name: 'shout', description: 'Makes text loud' }
      await b.json('add', lab.package('shout', manifest, { 'index.js': source }))
      await b.json('reserve', '@team', 'b')
      await a.json('search', 'loud')
      await a.json('pin', 'shout')
      return (await b.json('info', 'shout')).standing
    },
    // From 0.3.0 an added folder claims its name, and the team's tarballs are copied.
    async carryOn({ lab, a, b, c }, written) {
      const { results } = await c.client.call('search', { words: 'loud' })
      assert.deepEqual(
        results.map(({ name, peers }) => [name, peers.toSorted()]),
        [['shout', written ? ['a', 'b', 'c'] : ['a', 'b']]],
      )
      await c.json('get', 'shout', '--out', lab.path('got'))
      assert.equal(readFileSync(lab.path('got/index.js'), 'utf8'), source)
      assert.match(JSON.stringify(await a.json('pin')), /"shout"/)
      assert.match(JSON.stringify(await b.json('reserve')), /"@team/)
      assert.match(JSON.stringify(await a.json('reserve')), /"@team/)
      assert.equal((await c.json('info', 'shout')).standing, written ?? 'undecided')
      await b.json('claim', 'shout')
      const { standing, versions } = await c.json('info', 'shout')
      assert.deepEqual([standing, versions.map(it => it.addedBy)], ['team', ['b']])
    },
  },
}
