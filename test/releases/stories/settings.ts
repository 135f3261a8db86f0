import assert from 'node:assert/strict'
import type { Story } from '../story.ts'

export const settingStories: Record<string, Story> = {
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
}
