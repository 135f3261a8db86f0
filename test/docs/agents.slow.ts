import assert from 'node:assert/strict'
import { eventually, type PeerProcess } from '../end-to-end/processes.ts'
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

  it('look for full disks on every machine', async () => {
    const watch = await home.launch(saved('README.md', 'disks.ts'))
    const rows = await eventually('it has looked', async () => (await home.emitted(watch))[0])
    assert.deepEqual(rows.map((row: any) => [row.peer, Array.isArray(row.value)]).sort(), [
      ['lab-1', true],
      ['lab-2', true],
    ])
  })

  it('tour, and answer where they rest', async () => {
    const tour = await home.launch(saved('docs/agents.md', 'tour.ts'))
    await home.finds(tour, 'lab-2')
    assert.deepEqual(await home.ask(tour, 'done'), ['lab-1', 'lab-2'])
    assert.deepEqual(await home.result(tour), ['lab-1', 'lab-2'])
  })

  it('sell a book', async () => {
    const shop = await home.launch(saved('docs/agents.md', 'shop.ts'), { name: 'shop' })
    const buyer = await other.launch(saved('docs/agents.md', 'buyer.ts'), { args: shop })
    assert.equal(await other.result(buyer), 'paid 12')
    assert.deepEqual(await home.emitted(shop), ['sold Emma'])
  })

  it('find a function by an example', async () => {
    const finder = await other.launch(saved('docs/search.md', 'finder.ts'))
    const hits = await other.result(finder)
    assert.deepEqual(
      hits.map((hit: any) => [hit.name, hit.export]),
      [['days', 'ms']],
    )
  })
})
