import assert from 'node:assert/strict'
import type { Story } from '../../../releases/story.ts'

export const stories: Record<string, Story> = {
  'a knowledge base': {
    since: '0.2.0',
    async write({ lab, b }) {
      const file = lab.file('cats.ttl', '<tom> a <Cat> .')
      await b.json('kb', 'load', 'cats', file, '--base', 'http://example.org/')
    },
    async carryOn({ lab, a, b }) {
      const { answers } = await a.json('query', '?who a <http://example.org/Cat>', '--at', 'b')
      assert.deepEqual(answers, [{ who: '<http://example.org/tom>' }])
      const more = lab.file('more-cats.ttl', '<tom> a <Cat> . <kit> a <Cat> .')
      const { added, triples } = await b.json(
        'kb',
        'load',
        'cats',
        more,
        '--base',
        'http://example.org/',
      )
      assert.deepEqual([added, triples], [1, 2])
    },
  },
}
