import assert from 'node:assert/strict'
import type { Story } from '../story.ts'

export const workflowStories: Record<string, Story> = {
  'what a peer was told in TACL': {
    since: '0.2.0',
    async write({ b }) {
      await b.json('tacl', 'WorkflowAgent', '{ Ann be reader. Reader be guest. }')
    },
    async carryOn({ b }) {
      const { bindings } = await b.json('tacl', 'WorkflowAgent', '_who be reader?')
      assert.deepEqual(bindings, [{ who: 'Ann' }])
    },
  },
}
