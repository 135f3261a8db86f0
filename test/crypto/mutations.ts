import assert from 'node:assert/strict'
import fc from 'fast-check'

export const seeded = { seed: 20_240_611, numRuns: 2000 }

/** The bytes with a few runs replaced, inserted or removed, and sometimes cut short. */
export function mutationsOf(original: Uint8Array) {
  const edit = fc.tuple(fc.nat(original.length), fc.nat(2), fc.uint8Array({ maxLength: 2 }))
  const length = fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, fc.nat(original.length))
  return fc
    .tuple(fc.array(edit, { minLength: 1, maxLength: 3 }), length)
    .map(([edits, length]) => {
      const bytes = [...original]
      for (const [at, removed, inserted] of edits) bytes.splice(at, removed, ...inserted)
      return Buffer.from(bytes.slice(0, length))
    })
    .filter(bytes => !bytes.equals(original))
}

/** Returns what was read, or undefined after a clear refusal. Any other error fails the test. */
export function readOrRefuse<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error: any) {
    assert.equal(error.name, 'Rejection', error.stack)
    assert.match(error.message, /^[A-Z].+\.$/)
    return undefined
  }
}
