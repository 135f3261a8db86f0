import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import fc from 'fast-check'
import { readToken, writeToken } from '../../crypto/invitation.ts'
import { peerSigner } from '../../crypto/keys.ts'
import { mutationsOf, readOrRefuse, seeded } from './mutations.ts'

describe('a token', () => {
  const founder = peerSigner(Buffer.alloc(32, 1)).publicKey
  const invitation = {
    network: founder,
    inviter: founder,
    inviterName: 'lab-1',
    addresses: ['/ip4/127.0.0.1/tcp/4001', '/ip6/::1/tcp/4001'],
    secret: Buffer.alloc(16, 7),
  }
  const token = writeToken(invitation)

  it('is one word that holds the invitation', () => {
    assert.match(token, /^are1_[\w-]{100,140}$/)
    assert.deepEqual(readToken(token), invitation)
    const byAnother = { ...invitation, inviter: peerSigner(Buffer.alloc(32, 2)).publicKey }
    assert.deepEqual(readToken(writeToken(byAnother)), byAnother)
  })

  it('is read as people paste it', () => {
    const wrapped = (gap: string) => token.replace(/.{40}/g, `$&${gap}`)
    const pasted = [
      `  ${token}\r\n`,
      `"${token}"`,
      `'${token}'`,
      `“${token}”.`,
      `\`${token}\``,
      `\ufeff${token}\u00a0`,
      `A${token.slice(1)}`,
      `are up --join ${token}`,
      JSON.stringify({ token }),
      ...['\n', '\r\n  ', ' \\\n', '\u200b', '\u00ad'].map(wrapped),
    ]
    for (const text of pasted) assert.deepEqual(readToken(text), invitation, text)
  })

  it('says what is wrong with it', () => {
    assert.throws(() => readToken(''), /not a token/)
    assert.throws(() => readToken('TOKEN'), /not a token/)
    assert.throws(() => readToken('are1_'), /cut short/)
    assert.throws(() => readToken(token.slice(0, 80)), /cut short/)
    assert.throws(() => readToken(token.replace('are1', 'are2')), /newer release/)
  })

  it('never reads as another invitation after a slip', () => {
    const holds = fc.property(mutationsOf(Buffer.from(token)), bytes => {
      const read = readOrRefuse(() => readToken(bytes.toString()))
      if (read) assert.deepEqual(read, invitation)
    })
    fc.assert(holds, seeded)
  })

  it('is read or clearly refused when its content is changed and its checksum made to fit', () => {
    const content = Buffer.from(token.slice('are1_'.length), 'base64url').subarray(0, -4)
    const holds = fc.property(mutationsOf(content), body => {
      const bytes = Buffer.concat([body, hash('sha256', body, 'buffer').subarray(0, 4)])
      readOrRefuse(() => readToken(`are1_${bytes.toString('base64url')}`))
    })
    fc.assert(holds, seeded)
  })
})
