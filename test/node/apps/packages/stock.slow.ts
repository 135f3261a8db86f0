import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { discover } from '../../../../node/apps/packages/warehouse/discover.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { installedStock, needsShared, sharedFolder } from '../../../shared-folder.ts'

describe('the stock, split over two peers and searched from a third', function () {
  this.timeout(300_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let halves: string[][]
  let cases: { query: string; relevant: string[] }[]

  before(async function () {
    needsShared(this)
    cases = JSON.parse(readFileSync(join(sharedFolder, 'stock/cases.json'), 'utf8')).text
    const { sources } = await discover([await installedStock()])
    halves = [0, 1].map(half => sources.filter((_, at) => at % 2 === half).map(({ path }) => path))
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    await Promise.all([a, b].map((peer, at) => peer.client.call('add', { paths: halves[at]! })))
  })

  async function rankings() {
    const all = []
    for (const { query } of cases) {
      const { results, missed } = await c.client.call('search', { words: query, limit: 5 })
      assert.deepEqual(missed, [])
      all.push(results.map(({ name }) => name))
    }
    return all
  }

  let split: string[][]

  it('has a fitting package in the top three for at least 18 of the 20 cases', async () => {
    split = await rankings()
    const missed = cases.filter(
      ({ relevant }, at) => !split[at]!.slice(0, 3).some(name => relevant.includes(name)),
    )
    assert.equal(cases.length, 20)
    assert.ok(missed.length <= 2, `missed: ${missed.map(({ query }) => query).join('; ')}`)
  })

  it('is ranked as one peer that holds all of it would rank it', async () => {
    split ??= await rankings()
    await a.client.call('add', { paths: halves[1]! })
    for (const [at, { query }] of cases.entries()) {
      const matches = await a.ask('CLAgent', { words: query, limit: 5 })
      assert.deepEqual([...new Set(matches.map(({ name }) => name))], split[at], query)
    }
  })
})
