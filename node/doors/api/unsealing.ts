import { setImmediate } from 'node:timers/promises'
import { toJson } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { type SealingKeys, sealedPrefix } from '../../../crypto/sealing.ts'

/** A value as its owner is shown it: plain JSON, with whatever was sealed to them opened in place. */
export async function shownValue(encoded: Encoded, keys: SealingKeys): Promise<unknown> {
  // It comes from another peer, and one bad event must not hide the rest of its page.
  return opened(encoded, keys).catch(() => ({ malformed: encoded }))
}

async function opened(encoded: Encoded, keys: SealingKeys): Promise<unknown> {
  const value = toJson(encoded)
  return encoded.includes(sealedPrefix) ? unseal(value, keys) : value
}

async function unseal(value: unknown, keys: SealingKeys): Promise<unknown> {
  if (typeof value === 'string' && value.startsWith(sealedPrefix)) {
    // Each takes milliseconds, and a result may hold thousands.
    await setImmediate()
    const text = keys.open(value)
    // Anyone can seal to the owner, so what is inside may be malformed. It then stays as it is.
    return text === undefined ? value : opened(text, keys).catch(() => value)
  }
  if (typeof value !== 'object' || value === null) return value
  const entries = []
  for (const [key, field] of Object.entries(value)) entries.push([key, await unseal(field, keys)])
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)
}
