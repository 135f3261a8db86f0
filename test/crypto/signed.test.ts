import assert from 'node:assert/strict'
import fc from 'fast-check'
import { z } from 'zod'
import { peerSigner } from '../../crypto/keys.ts'
import { pack, unpack } from '../../crypto/packing.ts'
import { SignedKind, signedSchema } from '../../crypto/signed.ts'
import { mutationsOf, readOrRefuse, seeded } from './mutations.ts'

describe('a signed value', () => {
  const schema = z.object({ text: z.string() })
  const notes = new SignedKind('note', schema)
  const signer = peerSigner(Buffer.alloc(32, 1))
  const signed = notes.sign(signer, { text: 'hello' })

  it('opens as it was signed', () => {
    assert.deepEqual(notes.open(signed), { text: 'hello' })
    assert.deepEqual(new SignedKind('note', schema).open(signed), { text: 'hello' })
  })

  it('does not pass for checked because it has been read, or shares a good signature', () => {
    const forged = { ...signed, bytes: notes.encode({ text: 'forged' }) }
    notes.open(signed)
    notes.read(forged)
    assert.throws(() => notes.open(forged), /note was changed/)
  })

  it('is worthless as another kind, or under another key', () => {
    const other = peerSigner(Buffer.alloc(32, 2)).publicKey
    assert.throws(() => new SignedKind('order', schema).open(signed), /order was changed/)
    assert.throws(() => notes.open({ ...signed, signer: other }), /note was changed/)
  })

  it('asks for an upgrade when its format is newer', () => {
    const newer = new SignedKind('note', schema, 2).sign(signer, { text: 'hello' })
    assert.throws(() => notes.open(newer), /format 2.*Upgrade ARE/)
  })

  it('never opens as anything else after a mutation', () => {
    const holds = fc.property(mutationsOf(pack(signed)), bytes => {
      const note = readOrRefuse(() => notes.open(unpack(bytes, signedSchema, 'The note')))
      if (note) assert.deepEqual(note, { text: 'hello' })
    })
    fc.assert(holds, seeded)
  })
})
