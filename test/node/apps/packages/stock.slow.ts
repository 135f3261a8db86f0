import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { discover } from '../../../../node/apps/packages/warehouse/discover.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { installedStock, stockFolder } from '../../../stock.ts'

describe('the stock, split over two peers and searched from a third', function () {
  this.timeout(300_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let halves: string[][]
  let cases: { query: string; relevant: string[] }[]

  before(async () => {
    cases = JSON.parse(readFileSync(join(stockFolder, 'cases.json'), 'utf8')).text
    const { sources } = await discover([await installedStock()])
    halves = [0, 1].map(half => sources.filter((_, at) => at % 2 === half).map(({ path }) => path))
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    await Promise.all([a, b].map((peer, at) => peer.client.call('add', { paths: halves[at]! })))
    await indexed()
  })

  async function indexed() {
    const search = () => c.client.call('search', { words: 'any', timeoutMs: 120_000 })
    assert.ok((await search()).complete || (await search()).complete)
  }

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

  it('has a fitting package in the top three for each case', async () => {
    split = await rankings()
    const missed = cases.filter(
      ({ relevant }, at) => !split[at]!.slice(0, 3).some(name => relevant.includes(name)),
    )
    assert.deepEqual([cases.length, missed], [20, []])
  })

  it('shows a fitting function in the top three for each case, with an import line that works', async () => {
    const { words } = JSON.parse(readFileSync(join(stockFolder, 'functions.json'), 'utf8'))
    const checks: string[] = []
    for (const { query, relevant } of words) {
      const { results } = await c.client.call('search', { words: query, limit: 3 })
      const shown = results.flatMap(({ name, exports }) => exports!.map(it => ({ name, ...it })))
      const found = shown.find(it =>
        relevant.some(one => one.package === it.name && one.export === it.export),
      )
      assert.ok(found?.signature, query)
      checks.push(`${found.importLine}; console.log(typeof ${found.signature.split('(')[0]})`)
    }
    assert.ok(checks.length > 0)
    const cwd = await installedStock()
    for (const check of checks) {
      const printed = execFileSync(process.execPath, ['--input-type=module', '-e', check], { cwd })
      assert.equal(`${printed}`, 'function\n', check)
    }
  })

  it("finds each example's function by its name, and by a pattern", async () => {
    const { example } = JSON.parse(readFileSync(join(stockFolder, 'cases.json'), 'utf8'))
    const named = example.map(it => it.known).filter(it => it.export !== 'default')
    assert.ok(named.length > 0)
    for (const { package: name, export: wanted } of named) {
      const where = `pkg.name === ${JSON.stringify(name)}`
      const { results } = await c.client.call('search', {
        where,
        grep: `\\b${wanted}\\b`,
        export: wanted,
      })
      assert.ok(
        results.some(it => it.export === wanted && it.lineCount! > 0),
        `${name} ${wanted}`,
      )
    }
  })

  it('is ranked as one peer that holds all of it would rank it', async () => {
    split ??= await rankings()
    await a.client.call('add', { paths: halves[1]! })
    await indexed()
    for (const [at, { query }] of cases.entries()) {
      const matches = await a.ask('CLAgent', { words: query, limit: 5 })
      assert.deepEqual([...new Set(matches.map(({ name }) => name))], split[at], query)
    }
  })
})
