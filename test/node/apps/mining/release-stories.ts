import assert from 'node:assert/strict'
import type { Story } from '../../../releases/story.ts'

export const stories: Record<string, Story> = {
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
      const again = await a.json('mine', 'make text loud')
      assert.deepEqual([again.status, again.expression, again.reused], ['solved', expression, true])
    },
  },
}
