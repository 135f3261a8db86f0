import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { discover } from '../../../../node/apps/packages/warehouse/discover.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { installedStock, stockFolder, stockNpmCache } from '../../../stock.ts'
import { Project } from './npm-project.ts'

const stockFile = (name: string) => readFileSync(join(stockFolder, name), 'utf8')

describe('the stock, split over two peers and installed through an empty third', function () {
  this.timeout(600_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess

  before(async () => {
    const { sources } = await discover([await installedStock()])
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    const half = (which: number) => sources.filter((_, at) => at % 2 === which).map(it => it.path)
    const env = { npm_config_cache: await stockNpmCache(), npm_config_offline: 'true' }
    await Promise.all([a, b].map((peer, at) => peer.client.call('add', { paths: half(at), env })))
  })

  async function assertExpressLoads(project: Project) {
    const { stdout, stderr } = await project.node('-p', 'typeof require("express")().listen')
    assert.equal(stdout, 'function\n', stderr)
  }

  it('serves npm install express, and a later npm ci', async () => {
    assert.deepEqual(await c.client.call('list', {}), [])
    const project = await new Project(lab).use(c, { token: 'none' })
    await project.npm('install', 'express')
    await assertExpressLoads(project)
    project.forget()
    await project.npm('ci')
    await assertExpressLoads(project)
  })

  it('serves pnpm, whose lockfile then names no peer', async () => {
    for (const name of new Set((await c.client.call('list', {})).map(held => held.name)))
      await c.client.call('remove', { name })
    const project = await new Project(lab).use(c, { token: 'none' })
    await project.pnpm('add', 'express', '@sindresorhus/slugify')
    assert.doesNotMatch(project.read('pnpm-lock.yaml'), /127\.0\.0\.1/)
    project.forget()
    await project.pnpm('install', '--frozen-lockfile')
    await assertExpressLoads(project)
  })

  it("serves npm ci of the stock's own lockfile once its optional packages are stocked too", async () => {
    const project = await new Project(lab).use(c, { token: 'none' })
    for (const name of ['package.json', 'package-lock.json']) project.write(name, stockFile(name))

    const cache = ['--npm-cache', await stockNpmCache()]
    const { added, unchanged, missing } = await a.json(
      'add',
      '--lockfile',
      project.lockfile,
      ...cache,
    )
    assert.deepEqual(missing, [])
    assert.equal(
      (await c.json('add', '--lockfile', project.lockfile, '--check')).held,
      added + unchanged,
    )
    project.forget()
    await project.npm('ci')

    const { packages } = JSON.parse(stockFile('package-lock.json'))
    for (const [path, { version }] of Object.entries<any>(packages).slice(1))
      assert.equal(project.installed(path.slice('node_modules/'.length)), version, path)
    assert.equal(project.read('package-lock.json'), stockFile('package-lock.json'))
    await assertExpressLoads(project)
  })
})
