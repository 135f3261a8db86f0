import assert from 'node:assert/strict'
import { once } from 'node:events'
import { get } from 'node:http'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { unknownDate } from '../../../../../node/apps/packages/npm/packument.ts'
import type { PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import {
  integrityOf,
  lockfileOf,
  OutsideRegistry,
  offeredAt,
  tarballOf,
} from '../outside-registry.ts'
import { tarOf } from '../warehouse/scene.ts'

describe('what the registry tells installers', () => {
  const lab = useLab()
  const outside = new OutsideRegistry()
  /** Only `a` has the upstream. */
  let a: PeerProcess
  let b: PeerProcess
  let writer: { authorization: string }

  before(async () => {
    ;[[a, b]] = await Promise.all([lab.network('a', 'b'), outside.start()])
    await a.json('config', 'upstream', outside.url)
    writer = { authorization: `Bearer ${(await a.client.call('npm-config', {})).token}` }
  })
  after(() => outside.stop())

  const ask = (peer: PeerProcess, path: string, init?: RequestInit) =>
    fetch(`${peer.ready.api}/npm/${path}`, init)
  const read = async (peer: PeerProcess, path: string, headers = {}): Promise<any> =>
    (await ask(peer, path, { headers })).json()
  const fetchTarball = async (peer: PeerProcess, name: string) =>
    Buffer.from(await (await ask(peer, `${name}/-/${name}-1.0.0.tgz`)).arrayBuffer())
  const add = (manifest: any, files?: Record<string, string>) =>
    a.client.call('add', { paths: [lab.tarball(manifest.name, manifest, files)] })
  const short = { accept: 'application/vnd.npm.install-v1+json' }

  function publish(
    manifest: any,
    tag = 'latest',
    files?: Record<string, string>,
    headers = writer,
  ) {
    const body = JSON.stringify({
      versions: { [manifest.version ?? '1.0.0']: {} },
      'dist-tags': { [tag]: manifest.version ?? '1.0.0' },
      _attachments: { 'any.tgz': { data: tarballOf(manifest, files).toString('base64') } },
    })
    return ask(a, manifest.name, { method: 'PUT', headers, body })
  }

  describe('of a version', () => {
    it("gives the upstream's date and warning for a cached one, also where there is no upstream", async () => {
      outside.offer({ name: 'jar', deprecated: 'Use tin.' })
      await fetchTarball(a, 'jar')
      await add({ name: 'announces-the-jar' })
      const { time, modified, versions } = await read(b, 'jar', short)
      assert.deepEqual([time['1.0.0'], modified], [offeredAt, offeredAt])
      assert.equal(versions['1.0.0'].deprecated, 'Use tin.')
    })

    it('dates a publication, and gives what has no date one that clients accept', async () => {
      await add({ name: 'undated' })
      assert.equal((await read(b, 'undated')).time['1.0.0'], unknownDate)
      const before = Date.now()
      await publish({ name: 'fresh' })
      assert.ok(Date.parse((await read(a, 'fresh', writer)).time['1.0.0']) >= before)
    })

    it('dates for pnpm 12 what a stocked lockfile names, though no peer holds it', async () => {
      const entry = { version: '2.3.3', integrity: integrityOf(Buffer.of(1)), optional: true }
      const file = lab.file('mac/package-lock.json', lockfileOf({ 'for-mac': entry }, {}))
      await a.client.call('add-lockfile', { file })
      const { time, versions } = await read(b, 'for-mac', { 'user-agent': 'pnpm/12.0.0' })
      assert.deepEqual([time['2.3.3'], versions], [unknownDate, {}])
      assert.equal((await ask(b, 'for-mac')).status, 404)
    })

    it('gives the manifest as npm publishes it', async () => {
      const files = {
        'tools/a': '',
        'tools/.hidden': '',
        'binding.gyp': '',
        'npm-shrinkwrap.json': '{}',
      }
      await publish({ name: 'forge', directories: { bin: './tools' } }, 'latest', files)
      const forge = (await read(a, 'forge', { ...writer, ...short })).versions['1.0.0']
      assert.deepEqual(
        [forge.bin, forge.hasInstallScript, forge._hasShrinkwrap],
        [{ a: 'tools/a' }, true, true],
      )

      await add({ name: 'odd', bin: './cli.js', dependencies: ['jar'], gypfile: false }, files)
      const odd = (await read(b, 'odd')).versions['1.0.0']
      assert.deepEqual(
        [odd.bin, odd.dependencies, odd.hasInstallScript],
        [{ odd: 'cli.js' }, { jar: '' }, undefined],
      )
    })

    it('shows the latest in a search, and not a prerelease', async () => {
      await publish({ name: 'kettle' })
      await publish({ name: 'kettle', version: '2.0.0-rc.1' }, 'next')
      const { objects } = await read(a, '-/v1/search?text=kettle', writer)
      assert.equal(objects[0].package.version, '1.0.0')
    })

    it('is answered anew as soon as it changes, and with 304 until then', async () => {
      await add({ name: 'tagged' })
      const headers = { 'if-none-match': (await ask(b, 'tagged')).headers.get('etag')! }
      assert.equal((await ask(b, 'tagged', { headers })).status, 304)
      await add({ name: 'tagged', version: '1.1.0' })
      assert.equal((await read(b, 'tagged', headers))['dist-tags'].latest, '1.1.0')
    })
  })

  describe('while the upstream stumbles', () => {
    const failing = (status: number) => Array(10).fill({ status })

    it("answers with a server's error, which clients try again", async () => {
      outside.offer({ name: 'shaky' })
      outside.offer({ name: 'brittle' })
      outside.stumbles.set('shaky', failing(500)).set('brittle-1', failing(429))
      const paths = ['shaky', 'brittle/-/brittle-1.0.0.tgz']
      for (const response of await Promise.all(paths.map(path => ask(a, path)))) {
        assert.equal(response.status, 503)
        assert.match(await response.text(), /The upstream http\S+ answered \S+ with status/)
      }
    })

    it('offers what peers hold, with a notice', async () => {
      await add({ name: 'worn' })
      outside.stumbles.set('worn', failing(500))
      const response = await ask(a, 'worn')
      assert.equal(response.status, 200)
      assert.match(response.headers.get('npm-notice')!, /status 500\. Only the versions that peers/)
    })

    const entries = (name: string, version = '1.0.0', ...more: object[]) =>
      tarOf([{ path: 'package/package.json', body: JSON.stringify({ name, version }) }, ...more])
    const link = { path: 'package/python', type: 'SymbolicLink', linkpath: '/usr/bin/python3' }
    for (const [name, tarball] of Object.entries({
      'absolute-link': gzipSync(entries('absolute-link', '1.0.0', link)),
      uncompressed: entries('uncompressed'),
      mislabelled: gzipSync(entries('mislabelled', '0.0.0-development')),
    })) {
      it(`serves and keeps a tarball that npm would install: ${name}`, async () => {
        outside.offer({ name }, tarball)
        assert.deepEqual(await fetchTarball(a, name), tarball)
        await add({ name: `announces-${name}` })
        assert.deepEqual(await fetchTarball(b, name), tarball)
        await b.client.call('get', { name, out: lab.path(`out-${name}`) })
      })
    }

    it('passes on a tarball that fits its hash, but cannot be kept', async () => {
      const tarball = gzipSync(entries('climber', '1.0.0', { path: 'package/../x' }))
      outside.offer({ name: 'climber' }, tarball)
      assert.deepEqual(await fetchTarball(a, 'climber'), tarball)
      assert.ok(!(await a.client.call('list', {})).some(({ name }) => name === 'climber'))
    })
  })

  describe('in an audit', () => {
    const advisories = { jar: [{ id: 1, title: 'Leaks' }] }
    before(() => publish({ name: 'secret-sauce' }))

    async function audit(path: string, body: object) {
      outside.packuments.set(`/mirror/all/-/npm/v1/security/${path}`, advisories)
      const headers = { 'content-encoding': 'gzip' }
      const init = { method: 'POST', headers, body: gzipSync(JSON.stringify(body)) }
      assert.deepEqual(await (await ask(a, `-/npm/v1/security/${path}`, init)).json(), advisories)
      return outside.requests.findLast(request => request.path.endsWith(path))!.body
    }

    it("gives the upstream's advisories, and names no team package to it", async () => {
      const sent = await audit('advisories/bulk', { jar: ['1.0.0'], 'secret-sauce': ['1.0.0'] })
      assert.deepEqual(JSON.parse(sent), { jar: ['1.0.0'] })
    })

    it('names neither those nor the project in a tree, and still audits what they need', async () => {
      const sauce = {
        version: '1.0.0',
        requires: { jar: '1' },
        dependencies: { jar: { version: '1.0.0' } },
      }
      const requires = { 'secret-sauce': '1', alias: 'npm:secret-sauce@1' }
      const sent = await audit('audits', {
        name: 'secret-shop',
        requires,
        dependencies: { 'secret-sauce': sauce },
      })
      assert.doesNotMatch(sent, /secret/)
      assert.match(sent, /"jar":\{"version":"1\.0\.0"/)
    })
  })

  describe('on a machine that is no peer', () => {
    const publicUrl = 'https://npm.example/packages/'
    before(() => Promise.all([a.json('config', 'publicUrl', publicUrl), publish({ name: 'ours' })]))

    /** As a reverse proxy on this machine passes a request on. */
    async function proxied(path: string, headers: Record<string, string>) {
      const [response] = await once(get(`${a.ready.api}/npm/${path}`, { headers }), 'response')
      return { status: response.statusCode, body: await text(response) }
    }

    it('reads with a named token, under the public URL, until that is revoked', async () => {
      const { token, lines } = await a.json('npm-token', 'create', 'ci')
      assert.deepEqual(lines.at(-1), `//npm.example/packages/:_authToken=${token}`)
      const other = await a.client.call('create-npm-token', { name: 'build-7' })
      await assert.rejects(a.client.call('create-npm-token', { name: 'ci' }), /named ci already/)
      assert.deepEqual(
        (await a.json('npm-token')).map(it => it.name),
        ['build-7', 'ci'],
      )

      const reader = { authorization: `Bearer ${token}` }
      for (const headers of [reader, { ...reader, host: 'npm.example' }]) {
        const { dist } = JSON.parse((await proxied('ours', headers)).body).versions['1.0.0']
        assert.equal(dist.tarball, `${publicUrl}ours/-/ours-1.0.0.tgz`)
      }
      assert.equal(
        (await publish({ name: 'ours', version: '2.0.0' }, 'latest', {}, reader)).status,
        403,
      )
      assert.equal(
        (await fetch(`${a.ready.api}/v1/list`, { method: 'POST', headers: reader })).status,
        401,
      )

      await a.json('npm-token', 'revoke', 'ci')
      const statusWith = async (token: string) =>
        (await proxied('ours', { authorization: `Bearer ${token}`, host: 'npm.example' })).status
      assert.deepEqual([await statusWith(token), await statusWith(other.token)], [401, 200])
    })

    it('gets nothing without a token, while this machine still reads public packages', async () => {
      await add({ name: 'common' })
      for (const headers of [{ 'x-forwarded-for': '192.0.2.7' }, { host: 'npm.example' }])
        assert.equal((await proxied('common', headers as never)).status, 401)
      assert.ok((await read(a, 'common')).versions['1.0.0'].dist.tarball.startsWith(a.ready.api))
    })
  })

  it('answers Yarn 1 as its proxy with tarballs alone, and passes nothing on', async () => {
    await add({ name: 'through' })
    const { hostname, port } = new URL(b.ready.api)
    const statusOf = async (path: string) =>
      (await once(get({ hostname, port, path }), 'response'))[0].resume().statusCode
    assert.equal(await statusOf(`${outside.url}through/-/through-1.0.0.tgz`), 200)
    for (const url of [`${outside.url}through`, `${b.ready.api}/openapi.json`])
      assert.equal(await statusOf(url), 403)
    assert.ok(!outside.asked('through'))
  })
})
