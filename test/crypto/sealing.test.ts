import assert from 'node:assert/strict'
import fc from 'fast-check'
import { seal, sealedPrefix, sealingKeysOf } from '../../crypto/sealing.ts'
import { shownValue } from '../../node/doors/api/unsealing.ts'
import { mutationsOf, seeded } from './mutations.ts'

const owner = sealingKeysOf(Buffer.alloc(32, 1))
const other = sealingKeysOf(Buffer.alloc(32, 2))
const bytesOf = (sealed: string) => Buffer.from(sealed.slice(sealedPrefix.length), 'base64url')

describe('sealed data', () => {
  it("opens with its owner's seed, and with no other", () => {
    for (const text of ['', 'päckchen 📦']) {
      const sealed = seal(text, owner.publicKey)

      assert.equal(sealingKeysOf(Buffer.alloc(32, 1)).open(sealed), text)
      assert.equal(other.open(sealed), undefined)
    }
  })

  it('shows neither its text nor that two texts are the same', () => {
    const [one, two] = [1, 2].map(() => bytesOf(seal('the secret', owner.publicKey)))

    assert.ok(!one.includes('the secret'))
    assert.notDeepEqual(one.subarray(-10), two.subarray(-10))
  })

  it('never opens as anything else after a mutation', () => {
    const sealed = seal('the secret', owner.publicKey)
    const isSound = text => [undefined, 'the secret'].includes(owner.open(text))

    fc.assert(
      fc.property(mutationsOf(Buffer.from(sealed)), bytes => isSound(bytes.toString())),
      { ...seeded, numRuns: 100 },
    )
  })

  it('is opened in place for its owner, and left as it is if foreign or malformed', async () => {
    const inner = seal('[1]', owner.publicKey)
    const left = [seal('1', other.publicKey), seal('{', owner.publicKey), sealedPrefix]
    const value = { nested: seal(JSON.stringify({ inner }), owner.publicKey), left }

    assert.deepEqual(await shownValue(JSON.stringify(value), owner), {
      nested: { inner: [1] },
      left,
    })
  })

  it('or any other value is shown as text if its host has garbled it', async () => {
    assert.deepEqual(await shownValue('{"$":"what"}', owner), { malformed: '{"$":"what"}' })
  })
})
