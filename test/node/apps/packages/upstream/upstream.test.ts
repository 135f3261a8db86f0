import assert from 'node:assert/strict'
import fc from 'fast-check'
import { pino } from 'pino'
import {
  packageAt,
  tarballPathOf,
} from '../../../../../node/apps/packages/upstream/tarball-path.ts'
import { Upstream } from '../../../../../node/apps/packages/upstream/upstream.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import { OutsideRegistry } from '../outside-registry.ts'

describe('the upstream', () => {
  let outside: OutsideRegistry
  let upstream: Upstream

  beforeEach(async () => {
    outside = await new OutsideRegistry().start()
    outside.offer({ name: '@acme/pan' })
    upstream = new Upstream(pino({ level: 'silent' }))
  })
  afterEach(() => {
    upstream.use('')
    outside.stop()
  })

  it('is not asked while it is silent, and is again once it answers a ping', async () => {
    outside.isSilent = true
    upstream.use(outside.url)
    await assert.rejects(upstream.packument('first', 'full'), /is down/)
    await assert.rejects(upstream.packument('@acme/pan', 'full'), /is down/)
    assert.equal(await upstream.packumentIfHandy('@acme/pan', 'full'), undefined)
    assert.ok(!outside.asked('pan'))

    outside.resume()
    await eventually('its return', () => upstream.packumentIfHandy('@acme/pan', 'full'))
  })

  it('gets the password of its address, which no message shows', async () => {
    upstream.use(outside.url.replace('//', '//me:p%40ss@').replace(/\/$/, ''))
    assert.ok(await upstream.packument('@acme/pan', 'install'))
    assert.equal(outside.requests.at(-1)?.authorization, `Basic ${btoa('me:p@ss')}`)
    outside.stop()
    await assert.rejects(
      upstream.packument('pot', 'full'),
      /^AreError: The upstream http:\/\/127[^@]*$/,
    )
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
