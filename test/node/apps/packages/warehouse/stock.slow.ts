import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unpackVerified } from '../../../../../node/apps/packages/warehouse/unpack.ts'
import { installedStock, stockFolder } from '../../../../stock.ts'
import { Scene } from './scene.ts'

describe('a warehouse of real packages', () => {
  let scene: Scene
  let stock: string
  let report: object
  before(async function () {
    this.timeout(300_000)
    stock = await installedStock()
    scene = await new Scene().start()
    report = await scene.warehouse.add([stock])
  })
  after(() => scene?.end())

  function missed(file) {
    const cases = JSON.parse(readFileSync(file, 'utf8')).text
    return cases
      .filter(({ query, relevant }) => !scene.found(query, 3).some(name => relevant.includes(name)))
      .map(({ query }) => query)
  }

  it('takes the whole stock', () => {
    assert.deepEqual(report, { added: 180, unchanged: 0, skipped: [] })
  })

  it('puts each package first for its own name', () => {
    for (const { name } of scene.warehouse.list()) assert.equal(scene.found(name, 1)[0], name)
  })

  it('has a fitting package in the top three for all but two of the stock searches', () => {
    const queries = missed(join(stockFolder, 'cases.json'))
    assert.ok(queries.length <= 2, `missed: ${queries.join('; ')}`)
  })

  it('has one for all but four of the searches that the ranking was designed on', () => {
    const queries = missed(new URL('queries.json', import.meta.url))
    assert.ok(queries.length <= 4, `missed: ${queries.join('; ')}`)
  })

  it('gives back the files that it was given', async () => {
    const [express] = scene.warehouse.versions('express')
    await unpackVerified(scene.warehouse.tarballPath(express), express, scene.path('out'))
    assert.deepEqual(
      readFileSync(scene.path('out/lib/response.js')),
      readFileSync(join(stock, 'express/lib/response.js')),
    )
  })
})
