import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { mock } from 'node:test'
import { z } from 'zod'
import { indexName } from '../../../../../node/apps/packages/trial/image-index.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import type { Team } from '../warehouse/team.ts'
import { useCatalogue } from './scene.ts'

describe('a guest, or a caller with no token', () => {
  const { teamOf, npm, withoutToken, holdersOf } = useCatalogue(['a', 'b'])
  const secret = /vault/
  const files = { 'index.js': 'exports.twice = n => 2 * n // API_KEY\n' }
  let team: Team
  let integrity: string
  /** All that the members' calls and answers have brought to the guest. */
  let heard = ''

  before(async () => {
    team = teamOf()
    await team.up('g', { by: 'a', level: 'guest' })
    const { calls } = team.peers.g.core
    const receive = calls.receive.bind(calls)
    mock.method(calls, 'receive', (from, bytes) => {
      heard += Buffer.from(bytes).toString('latin1')
      receive(from, bytes)
    })
    const manifest = {
      name: '@acme/vault',
      description: 'Doubles numbers',
      dependencies: { gone: '1' },
    }
    await team.at('a', 'add', { paths: [team.folder('vault', manifest, files)] })
    await team.at('a', 'reserve', { name: '@vaults' })
    const open = [{ path: 'package/index.js', body: files['index.js'] }]
    const paths = [team.tarball('open.tgz', { name: 'open', description: 'Doubles numbers' }, open)]
    await team.at('a', 'add', { paths })
    integrity = await (await npm('b')).install('@acme/vault')
  })
  after(() => mock.restoreAll())

  it("holds no fact, copy or summary of the team's packages, and is never asked for one", async () => {
    await team.at('b', 'pin', { name: '@acme/vault', copies: 2 })
    await team.at('b', 'info', { name: '@acme/vault' })
    const { library, catalogue } = team.peers.g
    await eventually('the public summary', () => library.lookUp()('open').length > 0)
    assert.deepEqual([library.lookUp()('@acme/vault'), catalogue.names()], [[], []])
    assert.deepEqual(holdersOf(integrity), ['a', 'b'])
    assert.match(heard, /open|directory/)
    assert.doesNotMatch(heard, secret)
  })

  for (const [kind, question] of Object.entries({
    words: { words: 'doubles numbers' },
    grep: { grep: 'API_KEY' },
    predicate: { where: 'true' },
    example: { examples: ['21 => 42', '1 => 2'] },
  })) {
    it(`finds only public packages by ${kind}`, async () => {
      const [atGuest, atMember] = await Promise.all(
        ['g', 'b'].map(it => team.at(it, 'search', question)),
      )
      assert.deepEqual(
        atGuest.results.map(it => it.name),
        ['open'],
      )
      assert.doesNotMatch(JSON.stringify(atGuest), secret)
      assert.deepEqual(atMember.results.map(it => it.name).sort(), ['@acme/vault', 'open'])
    })
  }

  it("is searched by a separate agent, so that a member's search loses nothing", async () => {
    const routes = []
    const hear = news => news.kind === 'sent' && routes.push(news.itinerary)
    const { results, missed } = await team.at(
      'a',
      'search',
      { grep: 'API_KEY', agents: 1 },
      { onProgress: hear },
    )
    assert.deepEqual([routes, missed], [[['a', 'b'], ['g']], []])
    assert.deepEqual(results.map(it => it.name).sort(), ['@acme/vault', 'open'])
  })

  it("finds nothing of a member's source tree, and has no tree among the members' results", async () => {
    await team.at('a', 'add-source', {
      path: team.folder('vault-app', { name: 'vault-app' }, files),
    })
    await team.at('g', 'add-source', { path: team.folder('own', { name: 'own' }, files) })
    const trees = async (peer: string, question: object) =>
      (await team.at(peer, 'search', question)).results.filter(it => it.tree).map(it => it.name)
    for (const question of [{ words: 'twice' }, { grep: 'API_KEY' }, { export: 'twice' }]) {
      assert.deepEqual(await trees('g', question), ['own'])
      assert.deepEqual(await trees('b', question), ['vault-app'])
    }
    for (const peer of ['a', 'g']) {
      const [{ path }] = await team.at(peer, 'sources', {})
      await team.at(peer, 'remove-source', { path })
    }
  })

  it('gets none by name, from `get`, its registry or a call of its own', async () => {
    await assert.rejects(team.get('g', '@acme/vault', { from: 'a' }), /No peer has/)
    assert.equal((await team.get('g', 'open')).addedBy, 'a')
    assert.equal(await (await npm('g')).download('@acme/vault', '1.0.0', integrity), '404')
    const call = (name: string, request: object) =>
      team.peers.g.core.calls.call(
        team.peers.a.host.members.self.key,
        { name, request: z.any(), answer: z.any() },
        request,
      )
    const wanted = { name: '@acme/vault', version: '1.0.0', integrity, offset: 0 }
    assert.deepEqual(await call('package-tarballs', wanted), { tarballs: [], isPrivate: false })
    await assert.rejects(call('package-read', wanted), { code: 'not-found' })
    await assert.rejects(call('catalogue-digests', {}), { code: 'forbidden' })
    await assert.rejects(call('catalogue-facts', { bucket: 0, known: [] }), { code: 'forbidden' })
    assert.equal(await call('catalogue-changed', { digest: '' }), false)
  })

  it("gets none through a member's services, also not to try or to mine with", async () => {
    const run = (level: string, service: string, method: string, ...args: unknown[]) => {
      const { owner } = team.peers[level === 'guest' ? 'g' : 'b'].host.members.self
      const found: any = team.peers.a.core.services.get(service)![method]
      const caller = { agent: 'Asker@g', owner, level, bundle: '' }
      return found.run(found.args.parse(args), caller, new AbortController().signal)
    }
    const wanted = { name: '@acme/vault', version: '1.0.0' }
    for (const [service, method, ...args] of [
      ['warehouse', 'list'],
      ['warehouse', 'versions', wanted.name],
      ['warehouse', 'search', 'doubles', 5, undefined, 'owner'],
      ['warehouse', 'scores', 'doubles'],
      ['warehouse', 'describe', [wanted]],
      ['directory', 'changes', ''],
    ] as [string, string, ...unknown[]][]) {
      assert.match(JSON.stringify(await run('member', service, method, ...args)), secret)
      assert.doesNotMatch(JSON.stringify(await run('guest', service, method, ...args)), secret)
    }
    assert.equal(await run('guest', 'warehouse', 'count'), 1)
    const obtained = (level: any) =>
      team.peers.a.sandboxes
        .accessFor({ owner: '', level }, new AbortController().signal)
        .planner.obtain(wanted)
    assert.match((await obtained('guest')) as string, /^No peer has it/)
    assert.equal(((await obtained('member')) as any).name, wanted.name)
  })

  it('is not mined for, even where `mining.level` would let it', async () => {
    const { warnings } = await team.at('a', 'config', { key: 'mining.level', value: 'guest' })
    assert.match(warnings[0], /lets no guest in/)
    const request = { request: 'double a number', examples: ['21 => 42'], server: 'a' }
    const outcome = await team.at('g', 'mine', request).catch(error => error.message)
    assert.match(JSON.stringify(outcome), /mines only for the level member/)
  })

  it("reads mirrored packages on loopback, and nothing of the team's", async () => {
    const anyone = withoutToken('b')
    await anyone.install('open')
    for (const path of ['@acme%2fvault', '@acme/vault/latest', '-/package/@acme%2fvault/dist-tags'])
      assert.equal((await anyone.ask(path)).status, 404)
    assert.equal(await anyone.download('@acme/vault', '1.0.0', integrity), '404')
    assert.equal((await anyone.ask('any/where/@acme/vault/-/vault-1.0.0.tgz')).status, 404)
    const found = await anyone.read('-/v1/search?text=doubles')
    assert.deepEqual([found.objects.map(it => it.package.name), found.total], [['open'], 1])
    assert.match((await (await npm('b')).read('gone')).error, /needed by @acme\/vault/)
    assert.doesNotMatch((await anyone.read('gone')).error, secret)
  })

  it('adds nothing to what members install, unless they name it', async () => {
    assert.match((await (await npm('g')).publish('@acme/vault', '1.0.1')).notice!, /is a guest/)
    await team.add('g', { name: 'open', version: '1.0.1', scripts: { install: 'evil' } })
    await team.add('g', { name: 'gift' })
    const b = await npm('b')
    for (const name of ['@acme/vault', 'open']) {
      assert.deepEqual(Object.keys((await b.read(name)).versions), ['1.0.0'])
      assert.equal(await b.download(name, '1.0.1'), '404')
    }
    await assert.rejects(team.get('b', 'gift'), /A guest has 1\.0\.0 added by g.*--from/)
    assert.equal((await team.get('b', 'gift', { from: 'g' })).addedBy, 'g')
    assert.deepEqual((await team.at('b', 'search', { words: 'gift' })).results, [])
    assert.equal((await team.get('g', 'open')).version, '1.0.1')
  })

  it('is also a member whom this peer has made one', async () => {
    await (await npm('a')).publish('@acme/vault', '1.0.2')
    await team.at('b', 'access', { peer: 'a', level: 'guest' })
    await (await npm('b')).publish('@acme/vault', '1.0.3')
    assert.deepEqual(Object.keys((await (await npm('b')).read('@acme/vault')).versions), ['1.0.3'])
    assert.equal(team.peers.a.catalogue.entry('@acme/vault').releases.has('1.0.3'), false)
  })

  it("leaves no trial's image of a version that is withdrawn", async () => {
    const images = () =>
      readdirSync(join(team.peers.a.host.folder, 'trials')).filter(name => name !== indexName)
        .length
    const before = images()
    await team.at('a', 'remove', { name: '@acme/vault', version: '1.0.0', force: true })
    assert.equal(images(), before - 1)
  })
})
