import assert from 'node:assert/strict'
import { eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import type { Story } from '../../../releases/story.ts'

const source = `Signing be process. Signing have { draft, sign }.
Draft be task. Draft have (role be author). Draft provide memo.
Sign be task. Sign require memo. Sign have { role be signer, approval be all }.`
const base64 = Buffer.from('The memo').toString('base64')

async function readyItem(person: PeerProcess): Promise<string> {
  const { item } = await eventually(`work for ${person.name}`, async () =>
    (await person.client.call('agenda', {})).items.find(
      ({ instance, status, inputs }) =>
        instance && status === 'ready' && inputs.every(it => it.here),
    ),
  )
  return item
}

export const stories: Record<string, Story> = {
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

  'a process with a deliverable, one approval given and one awaited': {
    since: '0.2.0',
    async write({ a, b }) {
      await a.client.call('workflow-define', { source })
      await a.client.call('workflow-assign', { role: 'author', people: ['a'] })
      await a.client.call('workflow-assign', { role: 'signer', people: ['b', 'c'] })
      const { instance } = await a.client.call('workflow-start', { process: 'Signing' })
      await a.client.call('agenda-done', {
        item: await readyItem(a),
        files: [{ name: 'memo.txt', base64 }],
      })
      await b.client.call('agenda-approve', { item: await readyItem(b) })
      return instance
    },
    async carryOn({ a, c }, instance) {
      await c.client.call('agenda-approve', { item: await readyItem(c) })
      const { tasks } = await eventually('the process to end', async () => {
        const view = await a.client.call('workflow-status', { instance })
        return view.status === 'complete' && view
      })
      assert.deepEqual(
        tasks[1].answers.map(({ by }) => by),
        ['b', 'c'],
      )
      const file = await a.client.call('workflow-file', { instance, deliverable: 'memo' })
      assert.equal(file.base64, base64)
      assert.equal((await a.client.call('workflow-start', { process: 'Signing' })).status, 'active')
    },
  },

  "a person's profile and informal task": {
    since: '0.2.0',
    async write({ b }) {
      await b.client.call('agenda-add', { task: 'Water the plants', priority: 'high' })
      await b.client.call('profile-tool', { application: 'editor', command: 'my-editor' })
    },
    async carryOn({ b }) {
      const { items } = await b.client.call('agenda', {})
      assert.equal(items.find(({ task }) => task === 'Water the plants')?.priority, 'high')
      assert.match(JSON.stringify(await b.client.call('profile', {})), /my-editor/)
    },
  },
}
