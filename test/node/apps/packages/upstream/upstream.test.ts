import assert from 'node:assert/strict'
import fc from 'fast-check'
import { pino } from 'pino'
import {
  packageAt,
  tarballPathOf,
} from '../../../../../node/apps/packages/upstream/tarball-path.ts'
import { Upstream } from '../../../../../node/apps/packages/upstream/upstream.ts'
import { eventually, Lab } from '../../../../end-to-end/processes.ts'
import { OutsideRegistry } from '../outside-registry.ts'

describe('the upstream', () => {
  let outside: OutsideRegistry
  let upstream: Upstream
  const log = pino({ level: 'silent' })
  const lab = new Lab()
  after(() => lab.close())

  beforeEach(async () => {
    outside = await new OutsideRegistry().start()
    outside.offer({ name: '@acme/pan' })
    upstream = new Upstream(log, { HOME: lab.folder })
  })
  afterEach(() => {
    upstream.use('')
    outside.stop()
  })

  it('is not asked while it is silent, and is again once it answers a ping', async () => {
    outside.isSilent = true
    upstream.use(outside.url)
    await assert.rejects(upstream.packument('first'), /is down/)
    await assert.rejects(upstream.packument('@acme/pan'), /is down/)
    assert.match((await upstream.packumentIfHandy('@acme/pan')).fault!.message, /is down/)
    assert.ok(!outside.asked('pan'))

    outside.resume()
    await eventually(
      'its return',
      async () => (await upstream.packumentIfHandy('@acme/pan')).packument,
    )
  })

  for (const status of [429, 500, 503, 0]) {
    it(`is asked again after ${status || 'a reset'}, also at its first ping`, async () => {
      for (const word of ['ping', '.tgz', 'pan']) outside.stumbles.set(word, [{ status }])
      upstream.use(outside.url)
      const wanted = { name: '@acme/pan', version: '1.0.0' }
      assert.ok(await upstream.download(wanted, lab.path('pan.tgz')))
      assert.equal(outside.requests.filter(({ path }) => path.includes('pan')).length, 4)
    })
  }

  it('is left alone for as long as Retry-After says', async () => {
    outside.stumbles.set('pan', [{ status: 429, retryAfter: '1' }])
    upstream.use(outside.url)
    assert.ok(await upstream.packument('@acme/pan'))
    const [first, second] = outside.requests.filter(({ path }) => path.includes('pan'))
    assert.ok(second!.at - first!.at >= 990)

    const retryAfter = new Date(Date.now() + 300_000).toUTCString()
    outside.stumbles.set('pot', [{ status: 503, retryAfter }])
    await assert.rejects(upstream.packument('pot'), /with status 503/)
    await assert.rejects(upstream.packument('lid'), /wants no requests for \d{3} s/)
    assert.ok(!outside.asked('lid'))
  })

  it('is not asked again after a refusal, and is named when it talks nonsense', async () => {
    outside.stumbles.set('pan', [{ status: 403 }])
    outside.tarballs.set('/mirror/all/page', Buffer.from('<html>Sign in</html>'))
    outside.tarballs.set('/mirror/all/error', Buffer.from('{"error": "busy"}'))
    upstream.use(outside.url)
    await assert.rejects(upstream.packument('@acme/pan'), /with status 403/)
    for (const name of ['page', 'error'])
      await assert.rejects(upstream.packument(name), /upstream http\S+ does not answer for/)
  })

  it("is reached through the proxy of npm's settings, but not with their tokens", async () => {
    const closed = await new OutsideRegistry().start()
    closed.stop()
    const { origin } = new URL(outside.url)
    const npmrc = `proxy=${origin}\nnoproxy=none\n${closed.url.slice(5)}:_authToken=secret`
    upstream = new Upstream(log, { npm_config_userconfig: lab.file('proxied/.npmrc', npmrc) })
    upstream.use(closed.url)
    assert.ok(await upstream.packument('@acme/pan'))
    assert.ok(outside.requests.every(({ authorization }) => !authorization))
  })

  it('gets the password of its address, which no message shows', async () => {
    upstream.use(outside.url.replace('//', '//me:p%40ss@').replace(/\/$/, ''))
    assert.ok(await upstream.packument('@acme/pan'))
    assert.equal(outside.requests.at(-1)?.authorization, `Basic ${btoa('me:p@ss')}`)
    outside.stop()
    await assert.rejects(upstream.packument('pot'), /^AreError: The upstream http:\/\/127[^@]*$/)
  })
})

describe("a tarball's path", () => {
  it('gives back its package under any prefix', () => {
    const word = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,8}$/)
    const name = fc.oneof(
      word,
      fc.tuple(word, word).map(([scope, base]) => `@${scope}/${base}`),
    )
    const version = fc.constantFrom('1.2.3', '0.0.0-0', '2.0.0-rc-1.0.0', '1.0.0-x.tgz')
    const prefix = fc.array(fc.oneof(word, fc.constant('-')), { maxLength: 3 })
    fc.assert(
      fc.property(name, version, prefix, (name, version, steps) => {
        const path = ['', ...steps, tarballPathOf({ name, version })].join('/')
        assert.deepEqual(packageAt(path), { name, version })
      }),
      { seed: 5 },
    )
  })

  it('may repeat or escape the scope', () => {
    for (const path of [
      '/a/@s/p/-/@s/p-1.0.0.tgz',
      '/@s%2fp/-/p-1.0.0.tgz',
      '/download/@s/p/1.0.0/9f',
    ])
      assert.deepEqual(packageAt(path), { name: '@s/p', version: '1.0.0' }, path)
    assert.equal(packageAt('/releases/p-1.0.0.tgz'), undefined)
  })
})
