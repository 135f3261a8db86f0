import assert from 'node:assert/strict'
import { signedBundle } from '../../crypto/bundle.ts'
import { signedLaunch } from '../../crypto/launch.ts'
import { conform, unpackTrusted } from '../../crypto/packing.ts'
import { signedTravelEntry } from '../../crypto/travel-log.ts'
import { decodeFrame } from '../../migration/frames.ts'
import { type Call, Calls } from '../../node/kernel/base/calls.ts'
import { decodeSnapshot } from '../../node/kernel/lifecycle/snapshot.ts'
import { readNews } from '../../node/network/membership/news.ts'
import { decodeControlFrame } from '../../node/network/transport/control.ts'
import { type OpenPeer, openPeer } from '../../node/peer.ts'
import { release } from '../../node/release.ts'
import { Lab } from '../end-to-end/processes.ts'
import { Fixture } from './fixture.ts'
import { stories } from './stories/index.ts'
import { errorsOnly } from './tapped-peers.ts'

/** A schema drops a field that it does not know, so a renamed one would pass without this. */
function assertKept(read: any, sent: any, path: string): void {
  if (sent === null) return
  if (typeof sent !== 'object' || sent instanceof Uint8Array) assert.deepEqual(read, sent, path)
  else for (const key of Object.keys(sent)) assertKept(read?.[key], sent[key], `${path}.${key}`)
}

describe('the frames of each release', () => {
  const lab = new Lab()
  const served = new Map<string, Call<unknown, unknown>>()
  let peer: OpenPeer

  before('learn which calls a peer serves', async () => {
    const { serve } = Calls.prototype
    Calls.prototype.serve = function (call, handle) {
      served.set(call.name, call)
      serve.call(this, call, handle)
    }
    const options = { home: lab.path('a'), listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }
    peer = await openPeer(options, errorsOnly).finally(() => {
      Calls.prototype.serve = serve
    })
  })

  after(async () => {
    await peer.stop()
    await lab.close()
  })

  it('include those of this one, with every story (`npm run fixtures` writes them)', () => {
    assert.deepEqual(Object.keys(new Fixture(release).contents.stories), Object.keys(stories))
  })

  for (const fixture of Fixture.all()) {
    const framesOf = (channel: string) =>
      fixture.frames
        .filter(frame => frame.channel === channel)
        .map(frame => ({ ...frame, sent: unpackTrusted(frame.bytes) as any }))

    it(`${fixture.release}: hellos, joins and news of members are read`, () => {
      const kinds = new Set<string>()
      for (const { bytes, sent } of framesOf('control')) {
        assertKept(decodeControlFrame(bytes), sent, sent.kind)
        if (sent.kind === 'news') readNews(sent.news)
        kinds.add(sent.kind)
      }
      for (const kind of ['hello', 'join', 'welcome', 'news']) assert.ok(kinds.has(kind), kind)
    })

    it(`${fixture.release}: every port is read, and the signatures in it hold`, () => {
      const ports = new Set<string>()
      const sizes = new Map<string, number>()
      for (const { from, bytes, sent } of framesOf('migrate')) {
        const { body } = decodeFrame(bytes)
        assertKept(body, sent.body, body.port)
        ports.add(body.port)
        if (body.port === 'data' && sizes.get(from + body.id) === body.bytes.length) {
          assertKept(decodeSnapshot(body.bytes), unpackTrusted(body.bytes), 'snapshot')
          ports.add('a whole snapshot')
        }
        if (body.port !== 'requestToSend') continue
        sizes.set(from + body.id, body.dataBytes)
        signedLaunch.open(body.launch)
        signedBundle.open(body.bundle)
        for (const entry of body.log) signedTravelEntry.open(entry)
      }
      assert.equal(ports.size, 9, [...ports].join())
    })

    it(`${fixture.release}: every call is still served, and its answer is read`, () => {
      const asked = new Map<string, Call<unknown, unknown>>()
      for (const { from, to, sent } of framesOf('calls')) {
        if (sent.kind === 'error') continue
        const call = sent.name ? served.get(sent.name) : asked.get([to, from, sent.id].join())
        // A peer's first calls leave before it is tapped.
        if (!call && sent.kind === 'answer') continue
        assert.ok(call, `No peer serves the call ${sent.name}.`)
        if (sent.name) asked.set([from, to, sent.id].join(), call)
        const schema = sent.name ? call.request : call.answer
        assertKept(conform(sent.body, schema, call.name), sent.body, `${sent.kind} ${call.name}`)
      }
      assert.ok(asked.size > 0)
    })
  }
})
