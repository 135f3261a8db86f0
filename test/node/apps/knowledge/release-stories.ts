import assert from 'node:assert/strict'
import type { Story } from '../../../releases/story.ts'

export const stories: Record<string, Story> = {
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
}
