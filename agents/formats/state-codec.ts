// State, messages and results as tagged JSON. What JSON lacks is written `{"$": tag, "value": …}`,
// and an object with a `$` key of its own is wrapped in the same way.
import { fromBase64 } from './base64.ts'
import { maxDepth, tagged } from './state-tagging.ts'
import type { Encoded } from './turn.ts'

export { UnencodableError } from './state-tagging.ts'

type Fields = Record<string, unknown>

/** What each tag becomes. */
interface Forms {
  number(text: string): unknown
  bigint(digits: string): unknown
  bytes(base64: string): unknown
  date(date: Date): unknown
  set(items: unknown[]): unknown
  map(pairs: [unknown, unknown][]): unknown
  dictionary(fields: Fields): unknown
}

const originalForms: Forms = {
  number: Number,
  bigint: BigInt,
  bytes: fromBase64,
  date: date => date,
  set: items => new Set(items),
  map: pairs => new Map(pairs),
  dictionary: fields => Object.setPrototypeOf(fields, null),
}

const jsonForms: Forms = {
  number: text => (text === '-0' ? 0 : text),
  bigint: digits => digits,
  bytes: base64 => base64,
  date: date => date.toJSON(),
  set: items => items,
  map: pairs =>
    pairs.every(([key]) => typeof key === 'string') ? Object.fromEntries(pairs) : pairs,
  dictionary: fields => fields,
}

/** Throws an `UnencodableError` that names the field by its path from `rootName`. */
export function encode(value: unknown, rootName = 'state'): Encoded {
  return JSON.stringify(tagged(value, rootName))
}

/** Throws on text that `encode` did not write. */
export function decode(encoded: Encoded): unknown {
  return revive(JSON.parse(encoded), originalForms, 0)
}

/**
 * The value as plain JSON, for people and scripts. A Map becomes an object if its keys are strings
 * and pairs if not, a Set an array, bytes base64, and a Date, BigInt, NaN or Infinity text.
 */
export function toJson(encoded: Encoded): unknown {
  const value = revive(JSON.parse(encoded), jsonForms, 0) ?? null
  // JSON's own rule for undefined: dropped from an object, null in an array.
  return encoded.includes('"undefined"') ? JSON.parse(JSON.stringify(value)) : value
}

/** Works in place, on a tree that was just parsed. */
function revive(node: unknown, forms: Forms, depth: number): unknown {
  if (typeof node !== 'object' || node === null) return node
  if (depth > maxDepth) throw new TypeError('The encoded value is nested too deeply.')
  if (Array.isArray(node)) return reviveItems(node, forms, depth)
  const fields = node as Fields
  return fields.$ === undefined ? reviveFields(fields, forms, depth) : untag(fields, forms, depth)
}

function reviveItems(items: unknown[], forms: Forms, depth: number): unknown[] {
  for (let index = 0, count = items.length; index < count; index++) {
    const item = items[index]
    if (typeof item === 'object') items[index] = revive(item, forms, depth + 1)
  }
  return items
}

function reviveFields(fields: Fields, forms: Forms, depth: number): Fields {
  for (const key in fields) {
    const field = fields[key]
    // A parsed `__proto__` is an own field, so this assignment never reaches the prototype.
    if (typeof field === 'object') fields[key] = revive(field, forms, depth + 1)
  }
  return fields
}

function untag({ $: tag, value }: Fields, forms: Forms, depth: number): unknown {
  if (tag === 'undefined') return undefined
  if (typeof value === 'string') {
    if (tag === 'bytes') return forms.bytes(value)
    if (tag === 'number') return forms.number(value)
    if (tag === 'bigint' && /^-?\d+$/.test(value)) return forms.bigint(value)
  } else if (typeof value === 'number' || value === null) {
    if (tag === 'date') return forms.date(new Date(value ?? Number.NaN))
  } else if (Array.isArray(value)) {
    if (tag === 'set') return forms.set(reviveItems(value, forms, depth))
    if (tag === 'map' && value.every(isPair)) {
      for (const pair of value) reviveItems(pair, forms, depth)
      return forms.map(value)
    }
  } else if (typeof value === 'object') {
    if (tag === 'object') return reviveFields(value as Fields, forms, depth)
    if (tag === 'dictionary') return forms.dictionary(reviveFields(value as Fields, forms, depth))
  }
  throw new TypeError('The encoded value has a malformed tag.')
}

function isPair(value: unknown): value is [unknown, unknown] {
  return Array.isArray(value) && value.length === 2
}
