import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { get } from 'node:http'
import cacache from 'cacache'
import { Hono } from 'hono'
import { guard } from '../../../../../node/apps/packages/npm/access.ts'
import { eventually, type PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import { integrityOf, lockfileOf, OutsideRegistry, tarballOf } from '../outside-registry.ts'

describe('the npm registry', () => {
  const lab = useLab()
  const outside = new OutsideRegistry()
  let a: PeerProcess
  let b: PeerProcess
  let token: string
  let files = 0

  before(async () => {
    ;[[a, b]] = await Promise.all([lab.network('a', 'b'), outside.start()])
    token = (await b.client.call('npm-config', {})).token!
  })
  after(() => outside.stop())

  const ask = (path: string, init?: RequestInit) => fetch(`${b.ready.api}/npm/${path}`, init)
  const read = async (path: string): Promise<any> => (await ask(path)).json()
  const withToken = () => ({ headers: { authorization: `Bearer ${token}` } })
  const readTeams = async (path: string): Promise<any> => (await ask(path, withToken())).json()
  const bytesAt = async (path: string, headers = {}) =>
    Buffer.from(await (await ask(path, { headers })).arrayBuffer())
  const add = (peer: PeerProcess, tarball: Buffer) =>
    peer.client.call('add', { paths: [lab.file(`${++files}.tgz`, tarball)] })
  const put = (path: string, body: unknown, headers = { authorization: `Bearer ${token}` }) =>
    ask(path, { method: 'PUT', headers, body: JSON.stringify(body) })
  const publication = (tarball: Buffer, version = '1.0.0', tag = 'latest') => ({
    versions: { [version]: { dist: { integrity: integrityOf(tarball) } } },
    'dist-tags': { [tag]: version },
    _attachments: { 'any.tgz': { data: tarball.toString('base64') } },
  })
  const lockfile = (entries: Record<string, any>) =>
    lab.file(`${++files}/package-lock.json`, lockfileOf(entries, {}))

  async function assertRefused(asked: Promise<Response>, status: number, message: RegExp) {
    const response = await asked
    assert.match(((await response.json()) as any).error, message)
    assert.equal(response.status, status)
  }

  describe('reading', () => {
    const tarball = tarballOf({ name: '@acme/pan', scripts: { install: 'make' }, _resolved: 'old' })
    before(() => add(a, tarball))

    it("serves another peer's package without a token, however the name is written", async () => {
      const release = (await read('@acme%2fpan')).versions['1.0.0']
      const dist = {
        tarball: `${b.ready.api}/npm/@acme/pan/-/pan-1.0.0.tgz`,
        integrity: integrityOf(tarball),
        shasum: createHash('sha1').update(tarball).digest('hex'),
      }
      assert.deepEqual(
        [release.dist, release.hasInstallScript, release._resolved],
        [dist, true, undefined],
      )
      assert.deepEqual(await read('@acme/pan/latest'), release)
      for (const prefix of ['', 'npm/', 'repository/all/'])
        assert.deepEqual(await bytesAt(`${prefix}@acme/pan/-/pan-1.0.0.tgz`), tarball)
      const head = await ask('@acme/pan/-/pan-1.0.0.tgz', { method: 'HEAD' })
      assert.equal(head.headers.get('content-length'), String(tarball.length))
    })

    it('finds a tarball by the SHA-1 of an old lockfile', async () => {
      const path = '@acme/pan/-/pan-1.0.0.tgz'
      const naming = (bytes: Buffer) => ({ 'pacote-integrity': integrityOf(bytes, 'sha1') })
      assert.deepEqual(await bytesAt(path, naming(tarball)), tarball)
      await assertRefused(ask(path, { headers: naming(Buffer.of(1)) }), 404, /another tarball/)
    })

    it('keeps web pages out', async () => {
      const origin = 'http://localhost:1'
      await assertRefused(ask('@acme/pan', { headers: { origin } }), 403, /other sites/)
      const embedded = { 'sec-fetch-site': 'same-site' }
      await assertRefused(ask('@acme/pan', { headers: embedded }), 403, /other sites/)
      const headers = { origin, authorization: `Bearer ${token}` }
      await assertRefused(
        put('pot', publication(tarballOf({ name: 'pot' })), headers),
        403,
        /sites/,
      )
      const request = get(`${b.ready.api}/npm/@acme/pan`, { headers: { host: 'rebound.example' } })
      assert.equal((await once(request, 'response'))[0].resume().statusCode, 403)
    })

    it('asks another machine for the token', async () => {
      const access = { publicUrl: () => '', writers: () => ['secret'], isReader: () => false }
      const app = new Hono()
        .use(guard({ ...access, apiUrl: b.ready.api }))
        .get('/', it => it.text(''))
      const statusFor = async (remoteAddress: string, authorization = '') =>
        (
          await app.request(
            '/',
            { headers: { authorization } },
            { incoming: { socket: { remoteAddress }, headers: {} } },
          )
        ).status
      for (const local of ['127.0.0.1', '::1', '::ffff:127.0.0.1'])
        assert.equal(await statusFor(local), 200)
      assert.equal(await statusFor('192.0.2.7'), 401)
      assert.equal(await statusFor('192.0.2.7', 'Bearer guess'), 401)
      assert.equal(await statusFor('192.0.2.7', 'Bearer secret'), 200)
      assert.equal(await statusFor('192.0.2.7', `Basic ${btoa('anyone:secret')}`), 200)
    })

    it('shows a conflict, and serves only a side that is asked for by its hash', async () => {
      const sides = ['one', 'other'].map(text => tarballOf({ name: 'wok' }, { 'index.js': text }))
      await Promise.all([add(a, sides[0]!), add(b, sides[1]!)])
      const response = await ask('wok')
      assert.match(response.headers.get('npm-notice')!, /^Conflict: .*wok@1\.0\.0/)
      assert.equal(((await response.json()) as any).versions['1.0.0'].dist.integrity, undefined)
      await assertRefused(ask('wok/-/wok-1.0.0.tgz'), 409, /different files/)
      for (const side of sides) {
        const headers = { 'pacote-integrity': integrityOf(side) }
        assert.deepEqual(await bytesAt('wok/-/wok-1.0.0.tgz', headers), side)
      }
    })

    it('names who needs a missing package', async () => {
      await add(a, tarballOf({ name: 'grill', dependencies: { fuel: 'npm:coal@^2' } }))
      await read('grill')
      await assertRefused(ask('coal'), 404, /No peer has coal\..*needed by grill@1\.0\.0 \(\^2\)/)
    })

    it('answers odd requests with a reason, and never claims a clean audit', async () => {
      await assertRefused(ask('%E0%A4%A'), 404, /cannot be a package's name/)
      await assertRefused(ask('@acme/pan/constructor'), 404, /no version or tag/)
      await assertRefused(ask('constructor'), 404, /No peer has constructor/)
      const audit = ask('-/npm/v1/security/advisories/bulk', { method: 'POST', body: '{}' })
      await assertRefused(audit, 404, /keep no advisories/)
    })
  })

  describe('publishing', () => {
    it('needs the current token, which opens nothing else', async () => {
      const body = publication(tarballOf({ name: 'whisk' }))
      await assertRefused(put('whisk', body, { authorization: '' }), 401, /are npm-config/)
      const headers = { authorization: `Bearer ${token}` }
      assert.equal((await fetch(`${b.ready.api}/v1/list`, { method: 'POST', headers })).status, 401)
      token = (await b.json('npm-config', '--new-token')).token
      await assertRefused(put('whisk', body, headers), 401, /not this peer's registry token/)
      assert.equal((await put('whisk', body)).status, 201)
    })

    it('tells a caller on this machine that its token has ended', async () => {
      const ended = withToken()
      token = (await b.json('npm-config', '--new-token')).token
      await put('funnel', publication(tarballOf({ name: 'funnel' })))
      assert.deepEqual(await readTeams('-/whoami'), { username: 'b' })
      await assertRefused(ask('-/whoami', ended), 401, /revoked/)
      await assertRefused(ask('-/whoami'), 401, /No token/)
      for (const name of ['funnel', 'no-such'])
        await assertRefused(ask(name, ended), 404, /revoked/)
      await assertRefused(ask('funnel'), 404, /^No peer has funnel\. The team's own/)
    })

    it('does not advise stocking for a version that the team lacks', async () => {
      await put('tongs', publication(tarballOf({ name: 'tongs' })))
      await assertRefused(ask('tongs/-/tongs-2.0.0.tgz', withToken()), 404, /They have 1\.0\.0\.$/)
    })

    it('refuses what is not the package that it claims to be, or is taken', async () => {
      const tarball = tarballOf({ name: 'ladle' })
      await assertRefused(put('spoon', publication(tarball)), 400, /holds ladle@1\.0\.0/)
      await assertRefused(put('ladle', publication(tarball.subarray(0, 40))), 400, /damaged/)
      await assertRefused(put('ladle', publication(tarball, '1.0.0', '^1')), 400, /cannot be a tag/)
      await assertRefused(put('ladle', { versions: {} }), 400, /one new version/)
      await assertRefused(ask('ladle'), 404, /No peer has/)
      await add(a, tarballOf({ name: 'ladle' }, { 'index.js': '' }))
      await assertRefused(
        put('ladle', publication(tarball)),
        409,
        /mirrored.*added by a.*are claim ladle/,
      )
    })

    it('does not let an unpublish pass for done', async () => {
      const headers = { authorization: `Bearer ${token}` }
      await assertRefused(ask('whisk/-rev/1', { method: 'DELETE', headers }), 409, /changed/)
      await assertRefused(ask('whisk?write=true'), 401, /are npm-config/)
      await assertRefused(ask('ladle?write=true', { headers }), 403, /no package of the team/)
    })

    it('leaves latest alone when another tag moves', async () => {
      for (const [version, tag] of Object.entries({
        '1.0.0': 'latest',
        '2.0.0': 'next',
        '2.0.1': 'next',
      }))
        await put('sieve', publication(tarballOf({ name: 'sieve', version }), version, tag))
      assert.deepEqual(await readTeams('-/package/sieve/dist-tags'), {
        latest: '1.0.0',
        next: '2.0.1',
      })
      await assertRefused(put('-/package/sieve/dist-tags/next', '3.0.0'), 404, /It has 2\.0\.1/)
    })
  })

  describe('with an upstream', () => {
    before(() => b.json('config', 'upstream', outside.url))
    after(() => b.json('config', 'upstream', '--unset'))

    it('follows its latest where the network has only cached copies', async () => {
      outside.offer({ name: 'jar' })
      outside.offer({ name: 'jar', version: '2.0.0' })
      await bytesAt('jar/-/jar-1.0.0.tgz')
      assert.equal((await read('jar'))['dist-tags'].latest, '2.0.0')
      await add(a, tarballOf({ name: 'jar', version: '1.5.0' }))
      const { versions, 'dist-tags': tags } = await read('jar')
      assert.deepEqual([Object.keys(versions), tags.latest], [['1.0.0', '1.5.0', '2.0.0'], '1.5.0'])
      assert.ok(versions['2.0.0'].dist.tarball.startsWith(b.ready.api))
    })

    it("serves a lockfile's original beside a peer's patched copy, and starts no conflict", async () => {
      const { integrity } = outside.offer({ name: 'bowl' })
      const patched = tarballOf({ name: 'bowl' }, { 'patch.js': '' })
      await add(a, patched)
      const path = 'bowl/-/bowl-1.0.0.tgz'
      assert.equal(integrityOf(await bytesAt(path, { 'pacote-integrity': integrity })), integrity)
      assert.deepEqual(await bytesAt(path), patched)
    })

    it('refuses a tarball that fails its hash', async () => {
      outside.offer({ name: 'mug' })
      outside.tarballs.set('/mirror/all/mug/-/mug-1.0.0.tgz', tarballOf({ name: 'mug', x: 1 }))
      await assertRefused(ask('mug/-/mug-1.0.0.tgz'), 503, /fails its own hash/)
    })

    it('keeps a reserved name from it, and from this peer', async () => {
      const entry = outside.offer({ name: '@house/salt', version: '99.0.0' })
      await add(a, tarballOf({ name: '@house/salt' }))
      await b.json('reserve', '@house', 'a')
      await eventually('a to publish it', async () => (await readTeams('@house/salt')).versions)
      assert.deepEqual(Object.keys((await readTeams('@house/salt')).versions), ['1.0.0'])
      await assertRefused(
        ask('@house/salt/-/salt-99.0.0.tgz', withToken()),
        404,
        /They have 1\.0\.0/,
      )
      const file = lockfile({ '@house/salt': entry })
      assert.match((await b.client.call('add-lockfile', { file })).missing[0]!.reason, /reserved/)
      assert.ok(!outside.asked('salt'))
      const own = publication(tarballOf({ name: '@house/pepper' }))
      await assertRefused(put('@house%2fpepper', own), 403, /reserved for other peers/)
    })

    it('is not its own upstream', async () => {
      await b.json('config', 'upstream', `${b.ready.api}/npm/`)
      await eventually('the verdict', async () => /is down/.test((await read('nothing')).error))
    })
  })

  describe('are add --lockfile', () => {
    it("takes originals from npm's cache or a peer, and lists the rest", async () => {
      const [cached, held] = ['fork', 'knife'].map(name => tarballOf({ name })) as [Buffer, Buffer]
      const npmCache = lab.path('npm-cache')
      await cacache.put(`${npmCache}/_cacache`, 'any', cached)
      await add(a, held)
      const entry = (bytes: Buffer) => ({ version: '1.0.0', integrity: integrityOf(bytes) })
      const file = lockfile({
        fork: { ...entry(cached), optionalDependencies: { tine: '1' } },
        knife: entry(held),
        tine: { ...entry(Buffer.of(1)), optional: true },
        impostor: entry(cached),
      })
      const ran = await b.are('add', '--lockfile', file, '--npm-cache', npmCache, '--json')
      const { added, missing } = JSON.parse(ran.stdout)
      assert.deepEqual([ran.status, added], [1, 2])
      assert.deepEqual(
        missing.map(({ name, optional, neededBy }: any) => [name, optional, neededBy]),
        [
          ['tine', true, ['fork@1.0.0']],
          ['impostor', false, ['shop']],
        ],
      )
      assert.match(missing[1].reason, /holds fork@1\.0\.0/)
      assert.equal((await b.client.call('add-lockfile', { file })).unchanged, 2)
      assert.equal((await a.client.call('check-lockfile', { file })).held, 2)
    })

    it('replaces other files under the same version only when told to', async () => {
      const original = tarballOf({ name: 'plate' })
      const npmCache = lab.path('npm-cache')
      await cacache.put(`${npmCache}/_cacache`, 'plate', original)
      await add(b, tarballOf({ name: 'plate' }, { 'built.node': '' }))
      const file = lockfile({ plate: { version: '1.0.0', integrity: integrityOf(original) } })
      const { missing } = await b.client.call('add-lockfile', { file, npmCache })
      assert.match(missing[0]!.reason, /--replace/)
      await b.client.call('add-lockfile', { file, npmCache, replace: true })
      assert.deepEqual(await bytesAt('plate/-/plate-1.0.0.tgz'), original)
    })

    it("leaves a git dependency's host alone in the lines for .npmrc", async () => {
      const file = lockfile({
        fork: { version: '1.0.0', resolved: 'https://mirror.example/all/fork/-/fork-1.0.0.tgz' },
        tongs: { version: '1.0.0', resolved: 'git+ssh://git@git.example/tongs.git#1a2b' },
      })
      const { stdout } = await b.are('npm-config', '--lockfile', file, '--no-token')
      assert.equal(stdout, `registry=${b.ready.api}/npm/\nreplace-registry-host=mirror.example\n`)
    })
  })
})
