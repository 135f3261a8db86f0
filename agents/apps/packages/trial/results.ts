// A call's result as text. Two results are the same if their texts are.
import { literalOf } from '../../../formats/literal.ts'

/** No literal is spelled like either. */
export const noValue = '!'
export const pending = '?'

const tagOf = Object.prototype.toString

/** The name of a primitive's type, or of an object's built-in class. */
export function kindOf(value: unknown): string {
  return typeof value === 'object' ? tagOf.call(value).slice('[object '.length, -1) : typeof value
}

export function spell(value: unknown, maxChars: number): string {
  try {
    return literalOf(value, { sorted: true, maxChars, other: spellOther })
  } catch {
    return noValue
  }
}

function spellOther(value: unknown, write: (inner: unknown) => string): string {
  const kind = kindOf(value)
  if (kind === 'undefined') return kind
  if (kind === 'bigint') return `${value}n`
  if (kind === 'Date') return `Date(${(value as Date).getTime()})`
  if (kind === 'RegExp') return `RegExp(${write(`${value}`)})`
  const isUnordered = kind === 'Map' || kind === 'Set'
  if (!isUnordered && !(ArrayBuffer.isView(value) && 'length' in value))
    throw new TypeError('The value is not data.')
  const items = Array.from(value as Iterable<unknown>, write)
  return `${kind}(${(isUnordered ? items.sort() : items).join(', ')})`
}

/** For an example: JSON with the kinds of its result and arguments, and the result's text. */
export function readExample(values: unknown[], maxChars: number): string {
  return JSON.stringify({ kinds: values.map(kindOf), expected: spell(values[0], maxChars) })
}
