import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { onLoopback, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { Project } from './npm-project.ts'
import { OutsideRegistry } from './outside-registry.ts'
import { clientNames, realClients } from './real-clients.ts'
import { shopFor, shopLockfiles, stockShop } from './shop/shop.ts'

describe('every client, with its default settings', function () {
  this.timeout(600_000)
  const lab = useLab()
  const outside = new OutsideRegistry()
  let clients: Awaited<ReturnType<typeof realClients>>
  let stocked: PeerProcess
  let empty: PeerProcess
  /** Of another network. */
  let stranger: PeerProcess

  before(async () => {
    clients = await realClients()
    ;[stocked, empty] = await lab.network('stocked', 'empty')
    stranger = await lab.peer('stranger').up(...onLoopback)
    await outside.start()
  })
  after(() => outside.stop())

  const idsAt = async (peer: PeerProcess) =>
    (await peer.client.call('list', {})).map(({ name, version }) => `${name}@${version}`)

  async function clear(peer: PeerProcess) {
    for (const name of new Set((await peer.client.call('list', {})).map(held => held.name)))
      await peer.client.call('remove', { name })
  }

  /** esbuild's install script has changed its folder. Only pnpm and Bun need a registry. */
  async function assertOriginalsFound(project: Project, client: string) {
    await clear(stranger)
    const source = ['pnpm 12', 'Bun'].includes(client)
      ? { npm_config_registry: `${stocked.ready.api}/npm/` }
      : { npm_config_offline: 'true' }
    const names = ['esbuild', 'react'].map(name =>
      client === 'pnpm 12' && name === 'esbuild' ? `.pnpm/node_modules/${name}` : name,
    )
    const paths = names.map(name => join(project.folder, 'node_modules', name))
    const found = await stranger.client.call('add', {
      paths,
      env: { ...project.environment, ...source },
    })
    assert.deepEqual([found.added, found.searchOnly, found.skipped], [2, [], []])
    assert.equal(
      (await stranger.client.call('check-lockfile', { file: shopLockfiles.npm })).held,
      2,
    )
  }

  describe('on a Vite, React and TypeScript project', () => {
    let installed: string[]
    let env: NodeJS.ProcessEnv

    before(async () => {
      const { report, ...rest } = await stockShop(stocked)
      assert.deepEqual([report.searchOnly, report.skipped], [[], []])
      installed = await idsAt(stocked)
      env = rest.env
    })

    for (const name of clientNames) {
      it(`installs and builds offline through an empty peer: ${name}`, async () => {
        const client = clients[name]
        const lockfile = shopLockfiles[client.kind]
        // Yarn also fetches what it does not install, and so comes last.
        if (name.startsWith('Yarn'))
          await stocked.client.call('add-lockfile', { file: lockfile, env })
        await clear(empty)
        const project = await shopFor(lab, client.kind).use(empty, { client: client.kind })
        await project.with(client, ...client.frozen)
        assert.equal(project.read(basename(lockfile)), readFileSync(lockfile, 'utf8'))
        const fetched = await idsAt(empty)
        // npm 10 installs the builds for both kinds of libc.
        assert.deepEqual(
          installed.filter(id => !fetched.includes(id) && !id.includes('musl')),
          [],
        )

        // The other versions of npm and pnpm lay out the same files.
        if (['npm', 'pnpm'].includes(client.kind) && !name.endsWith(' 12')) return
        const runner = { npm: ['exec', '--no', '--'], pnpm: ['exec'] }[client.kind] ?? ['run']
        // What a registry can get wrong is whether the tools run and find their files.
        const { stdout } = await project.with(client, ...runner, 'tsc', '--listFilesOnly')
        assert.match(stdout, /@types\/react-dom\/client\.d\.ts/)
        await project.with(client, ...runner, 'vite', 'build')
        const [bundle] = readdirSync(join(project.folder, 'dist/assets'))
        assert.match(project.read(`dist/assets/${bundle}`), /Open for business/)

        // The other versions of npm and pnpm keep the same records, and Yarn 4 makes no node_modules.
        if (['npm 12', 'pnpm 12', 'Bun', 'Yarn 1'].includes(name))
          await assertOriginalsFound(project, name)
      })
    }
  })

  describe('on small packages', () => {
    const add = (path: string, input = {}) =>
      stocked.client.call('add', { paths: [path], ...input })

    before(async () => {
      await add(lab.tarball('undated', { name: 'undated' }))
      const manifest = { name: '@acme/tool', directories: { bin: 'tools' } }
      await add(
        lab.package('tool', manifest, { 'tools/tool': '#!/usr/bin/env node\nconsole.log("ran")' }),
      )
    })

    for (const [at, name] of clientNames.entries()) {
      it(`adds team, undated and vouched-for ones, and keeps to them when an original comes: ${name}`, async () => {
        const client = clients[name]
        const vouched = `vouched-${at}`
        await add(lab.package(`old/node_modules/${vouched}`, { name: vouched }), { asIs: true })
        const project = await new Project(lab).use(empty, { client: client.kind })
        await project.with(client, 'add', '@acme/tool', 'undated', vouched)
        if (name === 'Yarn 4')
          assert.equal((await project.with(client, 'run', 'tool')).stdout, 'ran\n')
        else assert.ok(existsSync(join(project.folder, 'node_modules/.bin/tool')))

        await add(lab.tarball(vouched, { name: vouched }))
        project.forget()
        await project.with(client, ...client.frozen)
      })
    }

    it("audits through the upstream, which hears no name of the team's", async () => {
      await empty.json('config', 'upstream', outside.url)
      const advisory = {
        id: 1,
        title: 'Leaks',
        url: outside.url,
        severity: 'high',
        vulnerable_versions: '*',
        cwe: [],
      }
      outside.packuments.set('/mirror/all/-/npm/v1/security/advisories/bulk', {
        undated: [advisory],
      })
      for (const client of [clients['npm 11'], clients['pnpm 12'], clients.Bun]) {
        const project = await new Project(lab).use(empty, { client: client.kind })
        await project.with(client, 'add', '@acme/tool', 'undated')
        const { status, stdout, stderr } = await project.attempt(client, 'audit')
        assert.match(stdout, /Leaks/, stderr)
        assert.equal(status, 1)
      }
      assert.doesNotMatch(JSON.stringify(outside.requests), /acme/)
    })
  })
})
