import assert from 'node:assert/strict'
import { multiaddr } from '@multiformats/multiaddr'
import { newSeed, peerSigner } from '../../../../crypto/keys.ts'
import { type Host, openHost } from '../../../../node/network/transport/host.ts'
import { Links } from '../../../../node/network/transport/links.ts'
import { systemClock as clock } from '../../../../node/platform/clock.ts'
import { until } from '../membership/scene.ts'

const ignore = () => {}

describe('libp2p’s services', () => {
  const members = new Set<string>()
  const opened: { host: Host; links: Links }[] = []
  afterEach(async () => {
    for (const { host, links } of opened.splice(0)) {
      await links.stop()
      await host.libp2p.stop()
    }
  })

  /** Links without routing, so that only libp2p dials. */
  async function member() {
    const seed = newSeed()
    const key = peerSigner(seed).publicKey
    members.add(key)
    const host = await openHost(seed, ['/ip4/127.0.0.1/tcp/0'], clock)
    const gate = {
      isMember: peer => members.has(peer),
      credentials: () => Buffer.from('member'),
      admit: ignore,
      snapshot: async () => [],
    }
    const self = { key, version: '1.0.0', incarnation: 'first', run: key }
    const log = { debug: ignore, info: ignore }
    const links = new Links({
      host,
      self,
      gate,
      clock,
      log,
      witness: { stampOf() {}, async meet() {} },
      keeps: () => false,
      nameOf: String,
    })
    await links.serve({ up: ignore, confirmed: ignore, down: ignore, changed: ignore })
    opened.push({ host, links })
    const address = multiaddr(`${host.listening[0]}/p2p/${host.libp2p.peerId}`)
    return { key, host, links, address, services: host.libp2p.services }
  }

  it('dial only members, only during a lookup, and greet them first', async () => {
    const [a, b, stranger] = [await member(), await member(), await member()]
    members.delete(stranger.key)
    const denied = { name: 'DialDeniedError' }
    await assert.rejects(a.services.ping.ping(b.address), denied)
    await a.host.withServicesDialling(async () => {
      await assert.rejects(a.services.ping.ping(stranger.address), denied)
      await a.services.ping.ping(b.address)
    })
    assert.ok(a.links.isDirect(b.key) && b.links.isDirect(a.key))
  })

  it('have nowhere to keep a record of Kademlia', async () => {
    const { peerId, contentRouting } = (await member()).host.libp2p
    const key = Buffer.concat([Buffer.from('/pk/'), peerId.toMultihash().bytes])
    const value = peerId.toMultihash().digest
    await assert.rejects(contentRouting.put(key, value), /keeps no records/)
  })

  it('forget a former member once it has gone', async () => {
    const [a, stranger] = [await member(), await member()]
    const { peerId } = stranger.host.libp2p
    const signal = new AbortController().signal
    await stranger.links.call(await stranger.host.dial(a.key, a.host.listening[0]!, signal))
    assert.ok(await a.host.libp2p.peerStore.has(peerId))
    members.delete(stranger.key)
    await stranger.links.stop()
    await until('a has forgotten it', async () => !(await a.host.libp2p.peerStore.has(peerId)))
  })
})
