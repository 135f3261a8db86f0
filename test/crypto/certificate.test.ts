import assert from 'node:assert/strict'
import { claimPeer, openClaim } from '../../crypto/certificate.ts'
import { newSeed, peerSigner } from '../../crypto/keys.ts'

const [founder, peer, owner] = [1, 2, 3].map(() => peerSigner(newSeed()))
const network = founder.publicKey

describe('an ownership claim', () => {
  it('proves the owner of one peer in one network', () => {
    const claim = claimPeer(owner, network, peer.publicKey)
    assert.equal(openClaim(claim, network, peer.publicKey), owner.publicKey)
    assert.throws(() => openClaim(claim, network, network), /another peer or network/)
    assert.throws(() => openClaim(claim, peer.publicKey, peer.publicKey), /another peer or network/)
  })
})
