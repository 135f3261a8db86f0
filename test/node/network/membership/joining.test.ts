import assert from 'node:assert/strict'
import fc from 'fast-check'
import { claimPeer } from '../../../../crypto/certificate.ts'
import { readToken, writeToken } from '../../../../crypto/invitation.ts'
import { newSeed, peerSigner } from '../../../../crypto/keys.ts'
import { pack, unpack } from '../../../../crypto/packing.ts'
import { day } from '../../../../node/limits.ts'
import { Invitations, joinRequestSchema } from '../../../../node/network/membership/invitations.ts'
import { Issuer } from '../../../../node/network/membership/issuer.ts'
import { peerRecords } from '../../../../node/network/membership/peer-record.ts'
import { Roster } from '../../../../node/network/membership/roster.ts'
import { peerIdOf } from '../../../../node/network/mesh.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { mutationsOf, readOrRefuse, seeded } from '../../../crypto/mutations.ts'
import { until, useScene } from './scene.ts'

const refusal = (code: string, message: RegExp) => ({ name: 'AreError', code, message })

describe('joining a network', () => {
  const { peer, network } = useScene()

  it('founds a network at the first start', async () => {
    const { a } = await network('a')
    const self = { key: a.key, name: 'a', owner: a.owner.publicKey, level: 'member' }
    assert.deepEqual(a.mesh.members.all(), [self])
    assert.deepEqual(a.mesh.peers(), [])
    assert.match(a.mesh.listening().join(), /^\/ip4\/127\.0\.0\.1\/tcp\/[1-9]\d+$/)
    assert.deepEqual(a.mesh.addresses(), [`${a.listen[0]}/p2p/${peerIdOf(a.key)}`])
  })

  it('is connected with every member, on both sides, once a join resolves', async () => {
    const { a, b, C } = await network('a', 'C', 'b')
    assert.deepEqual(a.connected(), ['b', 'C'])
    assert.deepEqual(b.connected(), ['a', 'C'])
    assert.deepEqual(C.connected(), ['a', 'b'])
    assert.equal(b.mesh.members.named('c')?.owner, C.owner.publicKey)
  })

  it('gives the level that the token was made for', async () => {
    const { a } = await network('a')
    const b = await peer('b').start({ join: await a.token({ level: 'guest' }) })
    assert.equal(b.mesh.members.self.level, 'guest')
    assert.equal(a.mesh.members.get(b.key)?.level, 'guest')
  })

  it('admits one of two peers that race for a token, and stores nothing on the other', async () => {
    const { a } = await network('a')
    const join = await a.token()
    const rivals = [peer('b'), peer('c')]
    const results = await Promise.allSettled(rivals.map(rival => rival.start({ join })))
    assert.deepEqual(results.map(result => result.status).sort(), ['fulfilled', 'rejected'])
    const loser = rivals[results.findIndex(result => result.status === 'rejected')]!
    await a.stop()
    await a.start()
    await assert.rejects(loser.start({ join }), refusal('forbidden', /already been used/))
    assert.equal(Roster.load(loser.store!), undefined)
    assert.equal(a.mesh.peers().length, 1)
  })

  it('refuses a token that is expired, unknown or cut short', async () => {
    const { a } = await network('a')
    const join = await a.token()
    const b = peer('b')
    const unknown = writeToken({ ...readToken(join), secret: new Uint8Array(16) })
    await assert.rejects(b.start({ join: unknown }), refusal('forbidden', /never made it/))
    await assert.rejects(b.start({ join: join.slice(0, -9) }), refusal('invalid', /cut short/))
    a.clockOffsetMs = day
    await assert.rejects(b.start({ join }), refusal('forbidden', /expired: each lasts 24 hours/))
    assert.deepEqual(a.mesh.peers(), [])
  })

  it('refuses a name that is taken in any letter case, and keeps the token good', async () => {
    const { lab } = await network('lab')
    const join = await lab.token()
    const b = peer('b')
    await assert.rejects(b.start({ join, name: 'LAB' }), refusal('forbidden', /name lab is taken/))
    await b.start({ join })
    assert.deepEqual(b.connected(), ['lab'])
  })

  it('refuses a mutated request clearly, and keeps the token good', async () => {
    const { a } = await network('a')
    const token = await a.token()
    const b = peer('b')
    const roster = Roster.load(a.store!)!
    const issuer = new Issuer({ roster, signer: peerSigner(a.seed), clock: systemClock })
    const invitations = new Invitations(a.store!, systemClock, roster, issuer)
    const peerRecord = { addresses: [], release: '1.0.0', mdns: false, serial: 1 }
    const request = pack({
      secret: readToken(token).secret,
      name: 'b',
      claim: claimPeer(b.owner, a.key, b.key),
      peerRecord: peerRecords.sign(peerSigner(b.seed), peerRecord),
    })
    const holds = fc.property(mutationsOf(request), bytes => {
      const asked = readOrRefuse(() => unpack(bytes, joinRequestSchema, 'The request to join'))
      // Only the name is not signed, so another name is a request in its own right.
      if (!asked || Buffer.compare(pack({ ...asked, name: 'b' }), request) === 0) return
      assert.equal(
        readOrRefuse(() => invitations.redeem(b.key, asked)),
        undefined,
      )
    })
    fc.assert(holds, { ...seeded, numRuns: 1000 })
    await b.start({ join: token })
    assert.deepEqual(a.connected(), ['b'])
  })

  it('says when the inviter is off', async () => {
    const { a } = await network('a')
    const join = await a.token()
    await a.stop()
    await assert.rejects(peer('b').start({ join }), refusal('unreachable', /Cannot reach a,/))
  })

  it('answers again when a peer lost its certificate before it could store it', async () => {
    const { a } = await network('a')
    const join = await a.token()
    const first = await peer('b').open({ join })
    await first.stop()
    const again = { join, seed: first.seed, owner: first.owner }
    await assert.rejects(peer('c').start(again), refusal('forbidden', /joined before, as b/))
    const second = await peer('b').start(again)
    assert.deepEqual(second.connected(), ['a'])
  })

  it('ignores any token of its own network, even with the inviter off', async () => {
    const { a } = await network('a')
    const [used, spare] = [await a.token(), await a.token()]
    const b = await peer('b').start({ join: used })
    await a.stop()
    for (const join of [used, spare]) {
      await b.stop()
      await b.start({ join })
      const known = { name: 'a', peerId: a.mesh.peerId, connected: false, version: '1.0.0' }
      assert.deepEqual(b.mesh.peers(), [
        { ...known, level: 'member', admin: true, owner: a.owner.publicKey },
      ])
    }
  })

  it('lets a peer that is alone change networks, and no other', async () => {
    const { a } = await network('a')
    const { b } = await network('b')
    const { c } = await network('c')
    const stale = await b.token()
    await b.stop()
    await b.start({ join: await a.token() })
    assert.deepEqual(a.connected(), ['b'])
    await assert.rejects(peer('d').start({ join: stale }), refusal('forbidden', /expired/))
    await b.stop()
    await assert.rejects(b.start({ join: await c.token() }), refusal('conflict', /that a founded/))
  })

  it('names an admin when another member is asked to invite', async () => {
    const { b } = await network('a', 'b')
    await assert.rejects(b.token(), refusal('forbidden', /Run `are invite` on a\./))
  })

  it('refuses to start under another name or key than it was certified with', async () => {
    const { a } = await network('a')
    await a.stop()
    await assert.rejects(a.start({ name: 'z' }), refusal('conflict', /certified as a/))
    await assert.rejects(a.start({ seed: newSeed() }), refusal('conflict', /keys/))
    await assert.rejects(a.start({ owner: peerSigner(newSeed()) }), refusal('conflict', /keys/))
    await assert.rejects(peer('my pc').start(), refusal('invalid', /cannot be a peer's name/))
  })

  it('lets in a member that joined while it was off, without the founder', async () => {
    const { a, b } = await network('a', 'b')
    await b.stop()
    const c = await peer('c').start({ join: await a.token() })
    await a.stop()
    await b.start()
    await until('b has met c', () => b.connected().includes('c'))
    await b.reaches(c)
  })

  it('explains an address that it cannot listen on', async () => {
    const { a } = await network('a')
    const b = peer('b')
    await assert.rejects(b.start({ listen: a.listen }), refusal('conflict', /already in use/))
    for (const address of [
      '4001',
      '127.0.0.1:4001',
      '/ip4/127.0.0.1/udp/1',
      '/ip4/127.0.0.1/tcp/70000',
      '/ip4/1.2.3/tcp/1',
      '',
    ]) {
      await assert.rejects(b.start({ listen: [address] }), refusal('invalid', /such as \/ip4/))
    }
    assert.equal(Roster.load(b.store!), undefined)
  })
})
