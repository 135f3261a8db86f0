import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { mock } from 'node:test'
import { AreError } from '../../../../../node/errors.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import { OutsideRegistry } from '../outside-registry.ts'
import type { Team } from '../warehouse/team.ts'
import { useCatalogue } from './scene.ts'

describe("a team's package", () => {
  const { teamOf, npm, withoutToken, holdersOf, findings } = useCatalogue(['a', 'b', 'c'])
  const outside = new OutsideRegistry()
  let team: Team
  before(async () => {
    team = teamOf()
    await outside.start()
    for (const peer of 'abc') await team.at(peer, 'config', { key: 'upstream', value: outside.url })
  })
  after(() => outside.stop())
  afterEach(async () => {
    mock.restoreAll()
    for (const peer of 'abc') if (!team.peers[peer]) await team.up(peer)
  })

  it('is on three machines when its publish returns, and is no cache there', async () => {
    const { status, notice, integrity } = await (await npm('a')).publish('kettle', '1.0.0')
    assert.deepEqual([status, notice, holdersOf(integrity)], [201, null, ['a', 'b', 'c']])
    for (const peer of 'abc') await team.at(peer, 'gc', { all: true })
    assert.deepEqual(holdersOf(integrity), ['a', 'b', 'c'])
    assert.deepEqual(await team.held('b'), ['kettle@1.0.0 team'])
    assert.equal(await findings('a'), '')
  })

  it('outlives its publisher with its tags, and its name never reaches the upstream', async () => {
    outside.offer({ name: 'acme-auth', version: '1.99.0' })
    const a = await npm('a')
    await a.publish('acme-auth', '1.0.0')
    const latest = await a.publish('acme-auth', '1.1.0')
    const next = await a.publish('acme-auth', '2.0.0', 'two', 'next')
    await team.down('a')
    const b = await npm('b')
    const { versions, 'dist-tags': tags } = await b.read('acme-auth')
    assert.deepEqual(Object.keys(versions), ['1.0.0', '1.1.0', '2.0.0'])
    assert.deepEqual(tags, { latest: '1.1.0', next: '2.0.0' })
    assert.equal(await b.install('acme-auth'), latest.integrity)
    assert.equal(await b.install('acme-auth', 'next'), next.integrity)
    assert.equal(await b.download('acme-auth', '1.99.0'), '404')
    const again = await b.publish('acme-auth', '1.0.0', 'other')
    assert.equal(again.status, 409)
    assert.match(again.error, /published by a with different files/)
    assert.ok(!outside.asked('acme-auth'))
  })

  it('is published once when peers try at the same moment', async () => {
    const clients = await Promise.all([npm('a'), npm('b'), npm('c')])
    for (const version of ['1.0.0', '1.0.1', '1.0.2', '1.0.3']) {
      const tries = await Promise.all(clients.map((it, at) => it.publish('race', version, `${at}`)))
      assert.deepEqual(tries.map(it => it.status).sort(), [201, 409, 409])
      const { integrity } = tries.find(it => it.status === 201)!
      for (const client of clients) assert.equal(await client.install('race', version), integrity)
    }
  })

  it('has one winner after a partition, and the other author is told and keeps its bytes', async () => {
    await team.down('b')
    await team.down('c')
    const first = await (await npm('a')).publish('solo', '1.0.0', 'of a')
    assert.match(first.notice!, /solo@1\.0\.0 is on 1 of 3 machines so far \(a\)/)
    assert.match(await findings('a'), /Only one connected machine holds .*solo@1\.0\.0 \(a\)/)
    await team.down('a')
    await team.up('b')
    const second = await (await npm('b')).publish('solo', '1.0.0', 'of b')
    assert.equal(second.status, 201)
    await team.up('a')
    await team.up('c')

    for (const peer of 'cba') assert.equal(await (await npm(peer)).install('solo'), first.integrity)
    assert.equal(
      await (await npm('c')).download('solo', '1.0.0', second.integrity),
      second.integrity,
    )
    const out = team.path('lost')
    await team.at('a', 'get', { name: 'solo', integrity: second.integrity, out })
    assert.equal(readFileSync(`${out}/index.js`, 'utf8'), 'of b')
    const told = /solo@1\.0\.0 was also published by a/
    assert.match(await findings('b'), told)
    assert.match((await (await npm('b')).ask('solo')).headers.get('npm-notice')!, told)
    assert.doesNotMatch(await findings('a'), told)

    assert.deepEqual(
      (await team.at('b', 'remove', { name: 'solo', version: '1.0.0' })).withdrawn,
      [],
    )
    assert.deepEqual(
      [holdersOf(second.integrity), holdersOf(first.integrity)],
      [[], ['a', 'b', 'c']],
    )
    assert.doesNotMatch(await findings('b'), told)
  })

  it('is withdrawn from every disk, also of a peer that was off, and its number stays used', async () => {
    const b = await npm('b')
    const sound = await b.publish('leak', '1.0.0')
    const secret = await b.publish('leak', '1.1.0', 'API_KEY=1')
    await assert.rejects(
      team.at('c', 'remove', { name: 'leak', version: '1.1.0' }),
      /that peer or an admin/,
    )
    await assert.rejects(team.at('a', 'remove', { name: 'leak' }), /others published.*--force/)
    await team.down('c')
    assert.deepEqual((await team.at('b', 'remove', { name: 'leak', version: '1.1.0' })).later, [
      'c',
    ])
    await team.down('b')
    await team.up('c')
    const c = await npm('c')
    assert.equal(await c.download('leak', '1.1.0', secret.integrity), '404')
    assert.equal(await c.install('leak'), sound.integrity)
    assert.deepEqual(holdersOf(secret.integrity), [])
    assert.match((await c.publish('leak', '1.1.0')).error, /withdrawn by b.*never used again/)

    await team.at('a', 'remove', { name: 'leak', version: '1.0.0' })
    assert.match((await c.read('leak')).error, /leak@1\.0\.0 was withdrawn by a/)
    assert.ok(!outside.asked('leak'))
  })

  it('keeps its tags when a publish is sent again', async () => {
    const a = await npm('a')
    for (const version of ['1.0.0', '1.1.0', '1.0.0'])
      assert.equal((await a.publish('again', version)).status, 201)
    assert.deepEqual((await a.read('again'))['dist-tags'], { latest: '1.1.0' })
    assert.equal((await (await npm('b')).publish('again', '1.0.0')).status, 409)
  })

  it('is not taken for a public one by a peer that has yet to hear of it', async () => {
    outside.offer({ name: 'early', version: '9.0.0' })
    const deaf = team.peers.c.host.members.self.key
    for (const { core } of [team.peers.a, team.peers.b]) {
      const call = core.calls.call.bind(core.calls)
      mock.method(core.calls, 'call', (peer, kind, ...rest) =>
        peer === deaf && kind.name.startsWith('catalogue-')
          ? Promise.reject(new AreError('timeout', 'It was lost.'))
          : call(peer, kind, ...rest),
      )
    }
    await (await npm('a')).publish('early', '1.0.0')
    assert.equal(team.peers.c.catalogue.standingOf('early'), 'mirror')
    assert.equal((await withoutToken('c').ask('early')).status, 404)
    assert.deepEqual(Object.keys((await (await npm('c')).read('early')).versions), ['1.0.0'])
    assert.ok(!outside.asked('early'))
  })

  it('is not changed by a client that has missed a version', async () => {
    const [a, b] = [await npm('a'), await npm('b')]
    for (const version of ['1.0.0', '1.1.0']) await a.publish('stale', version)
    const document = await a.read('stale?write=true')
    await b.publish('stale', '1.2.0')
    delete document.versions['1.0.0']
    assert.equal((await a.send('PUT', `stale/-rev/${document._rev}`, document)).status, 409)
    assert.equal(Object.keys((await a.read('stale')).versions).length, 3)
  })

  it('is replaced by its publisher alone, and the old files stay for lockfiles', async () => {
    const add = (peer: string, code: string, more = {}) =>
      team.at(peer, 'add', {
        paths: [team.folder('draft', { name: 'draft' }, { 'x.js': code })],
        ...more,
      })
    assert.deepEqual((await add('a', 'first')).warnings, [])
    const c = await npm('c')
    const first = await c.install('draft')
    assert.equal((await add('b', 'first')).unchanged, 1)
    assert.match((await add('a', 'second')).skipped[0].reason, /--replace/)
    assert.match((await add('b', 'second', { replace: true })).skipped[0].reason, /published by a/)
    await add('a', 'second', { replace: true })
    const second = await c.install('draft')
    assert.notEqual(second, first)
    assert.deepEqual(holdersOf(second), ['a', 'b', 'c'])
    assert.equal(await c.download('draft', '1.0.0', first), first)
  })

  describe('has a name that', () => {
    const standing = (name: string) => team.peers.c.catalogue.standingOf(name)

    it('is claimed by a folder, --team, `private` or a scope, and by nothing else', async () => {
      await team.at('b', 'add', { paths: [team.folder('own', { name: 'by-folder' })] })
      await team.at('b', 'add', { paths: [team.tarball('t.tgz', { name: 'by-flag' })], team: true })
      await team.add('b', { name: 'by-private', private: true })
      await team.add('b', { name: '@house/before' })
      await team.at('b', 'reserve', { name: '@house' })
      await team.add('b', { name: '@house/after' })
      await team.add('b', { name: 'plain' })
      await team.at('b', 'add', {
        paths: [team.folder('node_modules/installed', { name: 'installed' })],
      })
      const names = ['by-flag', 'by-folder', 'by-private', '@house/before', '@house/after']
      await team.down('b')
      for (const name of names.filter(it => it !== '@house/before'))
        await (await npm('c')).install(name)
      assert.deepEqual([...names, '@house/none'].map(standing), Array(6).fill('team'))
      assert.deepEqual(['plain', 'installed'].map(standing), ['mirror', 'mirror'])
      assert.deepEqual(Object.keys((await (await npm('c')).read('@house/before')).versions), [
        '1.0.0',
      ])
    })

    it('is not taken from a mirrored package by accident, and can be given back', async () => {
      outside.offer({ name: 'lodash', version: '4.0.0' })
      let c = await npm('c')
      const original = await c.install('lodash')
      await team.peers.c.news.announce()
      const paths = [team.folder('fork', { name: 'lodash', version: '5.0.0' })]
      assert.match((await (await npm('b')).publish('lodash', '5.0.0')).error, /are claim lodash/)
      assert.match((await team.at('b', 'add', { paths })).skipped[0].reason, /mirrored/)
      await eventually('the summary', () => team.peers.b.library.lookUp()('lodash').length > 0)
      await team.down('c')
      assert.match((await team.at('b', 'add', { paths })).skipped[0].reason, /mirrored/)
      await team.up('c')
      c = await npm('c')
      assert.equal(await c.install('lodash'), original)

      await team.at('b', 'add', { paths, team: true })
      assert.deepEqual(Object.keys((await c.read('lodash')).versions), ['5.0.0'])
      assert.equal(await c.download('lodash', '4.0.0', original), '404')
      const stray = await team.at('a', 'add', {
        paths: [team.tarball('l.tgz', { name: 'lodash' })],
      })
      assert.match(stray.skipped[0].reason, /name of the team.*--team/)

      const decide = (peer: string) => team.at(peer, 'claim', { names: ['lodash'], public: true })
      assert.match((await decide('c')).skipped[0].reason, /b's\. Only that peer or an admin/)
      await team.at('b', 'remove', { name: 'lodash' })
      await decide('b')
      assert.equal(await c.install('lodash'), original)
    })

    it('stays claimed where its export is added', async () => {
      await (await npm('a')).publish('crate', '1.0.0')
      await team.at('a', 'export', { packages: [{ name: 'crate' }], out: team.path('stick') })
      const elsewhere = new (team.constructor as any)()
      await elsewhere.up('z')
      await elsewhere.at('z', 'add', { paths: [team.path('stick')] })
      const { standing } = await elsewhere.at('z', 'info', { name: 'crate' })
      await elsewhere.end()
      assert.equal(standing, 'team')
    })
  })

  it('costs no call when warm, and a mirrored one is asked of its holder alone', async () => {
    await team.add('a', { name: 'spoon' })
    await (await npm('a')).publish('fork', '1.0.0')
    const { core, news } = team.peers.c
    const others = core.members.all().filter(({ name }) => name !== 'c')
    const c = await npm('c')
    const quiet = () => eventually('the summaries', () => others.every(it => news.isCurrent(it)))
    const asked: string[] = []
    const call = core.calls.call.bind(core.calls)
    mock.method(core.calls, 'call', (peer, kind, ...rest) => {
      if (kind.name.startsWith('package-') && core.nameOf(peer) !== 'c')
        asked.push(core.nameOf(peer))
      return call(peer, kind, ...rest)
    })
    await quiet()
    await c.install('spoon')
    await c.read('nowhere')
    assert.deepEqual([...new Set(asked)], ['a'])
    await c.install('fork')
    await quiet()
    asked.length = 0
    for (const name of ['spoon', 'fork']) await c.install(name)
    assert.deepEqual(asked, [])
  })
})

describe("the copies of a team's package", () => {
  const { teamOf, npm, holdersOf, findings } = useCatalogue(['a', 'b', 'c', 'd'])

  it('are made again when a holder is lost, and what a revoked member signed stands', async () => {
    const team = teamOf()
    const b = await npm('b')
    const { integrity } = await b.publish('urn', '1.0.0')
    await b.publish('urn', '1.0.1')
    await team.at('b', 'remove', { name: 'urn', version: '1.0.1' })
    assert.equal(holdersOf(integrity).length, 3)
    await team.down('b')
    await eventually('a third copy', () => holdersOf(integrity).length === 3)

    await team.at('a', 'revoke', { peer: 'b' })
    await team.up('e', { by: 'a' })
    const e = await npm('e')
    assert.deepEqual(Object.keys((await e.read('urn')).versions), ['1.0.0'])
    assert.equal(await e.install('urn'), integrity)
  })

  it('pass over a member with no room, and say so', async () => {
    const team = teamOf()
    for (const peer of 'cd') await team.set(peer, 'teamCopiesMiB', 0)
    const { notice, integrity } = await (await npm('a')).publish('vat', '1.0.0')
    assert.match(notice!, /on 2 of 3 machines.*has only 0 MiB for copies/)
    await team.down('e')
    assert.match(await findings('a'), /Only one connected machine holds vat@1\.0\.0 \(a\)/)
    await team.set('c', 'teamCopiesMiB', 1)
    await eventually('a second copy', () => holdersOf(integrity).includes('c'))
  })

  it('stay withdrawn for a newcomer after the admin who did it was revoked', async () => {
    const team = teamOf()
    await team.at('a', 'promote', { peer: 'd' })
    await eventually('d to know', () =>
      team.peers.d.host.members.wasAdmin(team.peers.d.host.members.self.key),
    )
    await team.at('d', 'remove', { name: 'urn', version: '1.0.0' })
    await team.down('d')
    await team.at('a', 'revoke', { peer: 'd' })
    await team.up('f', { by: 'a' })
    assert.match((await (await npm('f')).read('urn')).error, /1\.0\.0 was withdrawn by d/)
  })
})
