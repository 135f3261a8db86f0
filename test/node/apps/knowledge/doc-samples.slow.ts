import assert from 'node:assert/strict'
import { Page } from '../../../docs/pages.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the agent in the page on knowledge, on real peers', () => {
  const lab = useLab()

  it('queries a knowledge base', async () => {
    const [home, other] = await lab.network('lab-1', 'lab-2')
    const page = new Page('docs/knowledge.md')
    await home.json('kb', 'load', 'people', lab.file('people.ttl', page.blocks('turtle')[0].text))
    const asker = await other.launch(lab.file('asker.ts', page.file('asker.ts')))
    assert.equal((await other.result(asker)).result, 2)
  })
})
