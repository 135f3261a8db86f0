import assert from 'node:assert/strict'
import {
  claimPeer,
  issueCertificate,
  openCertificate,
  openClaim,
} from '../../crypto/certificate.ts'
import { newSeed, peerSigner } from '../../crypto/keys.ts'

const [founder, peer, owner] = [1, 2, 3].map(() => peerSigner(newSeed()))
const network = founder.publicKey

describe('a certificate', () => {
  const terms = {
    network,
    peer: peer.publicKey,
    name: 'lab-2',
    owner: owner.publicKey,
    level: 'guest' as const,
    admin: false,
    issuedAt: 1_700_000_000_000,
  }
  const signed = issueCertificate(founder, terms)

  it('holds in the network whose founder signed it, and in no other', () => {
    assert.deepEqual(openCertificate(signed, network), terms)
    assert.throws(() => openCertificate(signed, owner.publicKey), /another network/)
  })

  it('cannot be issued or raised by its holder', () => {
    const raised = issueCertificate(peer, { ...terms, level: 'member', admin: true })
    assert.throws(() => openCertificate(raised, network), /may not invite/)
    assert.throws(() => openCertificate({ ...signed, bytes: raised.bytes }, network), /was changed/)
  })
})

describe('an ownership claim', () => {
  it('proves the owner of one peer in one network', () => {
    const claim = claimPeer(owner, network, peer.publicKey)
    assert.equal(openClaim(claim, network, peer.publicKey), owner.publicKey)
    assert.throws(() => openClaim(claim, network, network), /another peer or network/)
    assert.throws(() => openClaim(claim, peer.publicKey, peer.publicKey), /another peer or network/)
  })
})
