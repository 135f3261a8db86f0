import assert from 'node:assert/strict'
import type { PeerProcess } from '../end-to-end/processes.ts'
import { useLab } from '../end-to-end/scene.ts'
import { Page } from './pages.ts'

describe('the agents in the docs, on real peers', () => {
  const lab = useLab()
  let home: PeerProcess
  let other: PeerProcess
  before(async () => {
    ;[home, other] = await lab.network('lab-1', 'lab-2')
    const days = lab.tarball(
      'days',
      { name: 'days' },
      { 'index.js': 'exports.ms = text => parseInt(text) * 864e5' },
    )
    await other.client.call('add', { paths: [days] })
  })

  const saved = (page: string, name: string) => lab.file(name, new Page(page).file(name))

  it('count the packages of another peer', async () => {
    assert.equal(await home.result(await home.launch(saved('README.md', 'visitor.ts'))), 1)
  })

  it('tour, and answer where they rest', async () => {
    const tour = await home.launch(saved('docs/agents.md', 'tour.ts'))
    await home.finds(tour, 'lab-2')
    assert.deepEqual(await home.ask(tour, 'done'), ['lab-1', 'lab-2'])
    assert.deepEqual(await home.result(tour), ['lab-1', 'lab-2'])
  })

  it('sell a book', async () => {
    const shop = await home.launch(saved('docs/conversations.md', 'shop.ts'), { name: 'shop' })
    const buyer = await other.launch(saved('docs/conversations.md', 'buyer.ts'), { args: shop })
    assert.equal(await other.result(buyer), 'paid 12')
    assert.deepEqual(await home.emitted(shop), ['sold Emma'])
  })

  it('find a function by an example', async () => {
    const finder = await other.launch(saved('docs/search-by-example.md', 'finder.ts'))
    const hits = await other.result(finder)
    assert.deepEqual(
      hits.map((hit: any) => [hit.name, hit.export]),
      [['days', 'ms']],
    )
  })
})
