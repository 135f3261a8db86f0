// The reading half of the state codec. It works in place, on a tree that was just parsed.
import { fromBase64 } from './base64.ts'
import { defineHidden, errorNamed } from './error-kinds.ts'
import { maxDepth } from './repeats.ts'

type Fields = Record<string, unknown>
type Pair = [unknown, unknown]

/** What each tag becomes. A `made` object is one that its own parts may already refer to. */
export interface Forms {
  number(text: string): unknown
  bigint(digits: string): unknown
  bytes(base64: string): unknown
  date(date: Date): unknown
  set(items: unknown[], made: Set<unknown> | undefined): unknown
  map(pairs: Pair[], made: Map<unknown, unknown> | undefined): unknown
  dictionary(fields: Fields): unknown
  error(hidden: Fields, made: Error): unknown
  withFields(target: unknown, fields: Fields, tag: unknown): unknown
}

export const originalForms: Forms = {
  number: Number,
  bigint: BigInt,
  bytes: fromBase64,
  date: date => date,
  set: (items, made) =>
    made ? items.reduce((set: Set<unknown>, item) => set.add(item), made) : new Set(items),
  map: (pairs, made) =>
    made ? pairs.reduce((map, [key, value]) => map.set(key, value), made) : new Map(pairs),
  dictionary: fields => Object.setPrototypeOf(fields, null),
  error(hidden, made) {
    for (const key in hidden) defineHidden(made, key, hidden[key])
    return made
  },
  withFields: (target, fields) =>
    Object.defineProperties(target, Object.getOwnPropertyDescriptors(fields)),
}

export const jsonForms: Forms = {
  number: text => (text === '-0' ? 0 : text),
  bigint: digits => digits,
  bytes: base64 => base64,
  date: date => date.toJSON(),
  set: items => items,
  map: pairs =>
    pairs.every(([key]) => typeof key === 'string') ? Object.fromEntries(pairs) : pairs,
  dictionary: fields => fields,
  error: (hidden, { name, message }) => ({ name, message, ...hidden }),
  withFields: (target, fields, tag) =>
    tag === 'error' ? { ...(target as Fields), ...fields } : target,
}

interface Reading {
  forms: Forms
  /** By their ids. Absent where no reference is to be followed. */
  objects: Map<unknown, unknown> | undefined
}

export function revived(tree: unknown, forms: Forms, mayRefer: boolean): unknown {
  return revive(tree, { forms, objects: mayRefer ? new Map() : undefined }, 0)
}

function revive(node: unknown, reading: Reading, depth: number): unknown {
  if (typeof node !== 'object' || node === null) return node
  if (depth > maxDepth) throw new TypeError('The encoded value is nested too deeply.')
  if (Array.isArray(node)) return reviveItems(node, reading, depth)
  const fields = node as Fields
  if (fields.$ === undefined) return reviveFields(fields, reading, depth)
  if (fields.id === undefined && fields.fields === undefined) return untag(fields, reading, depth)
  return reviveWhole(fields, reading, depth)
}

function reviveItems(items: unknown[], reading: Reading, depth: number): unknown[] {
  for (let index = 0, count = items.length; index < count; index++) {
    const item = items[index]
    if (typeof item !== 'object') continue
    if ((item as Fields | null)?.$ === 'hole') delete items[index]
    else items[index] = revive(item, reading, depth + 1)
  }
  return items
}

function reviveFields(fields: Fields, reading: Reading, depth: number): Fields {
  for (const key in fields) {
    const field = fields[key]
    // A parsed `__proto__` is an own field, so this assignment never reaches the prototype.
    if (typeof field === 'object') fields[key] = revive(field, reading, depth + 1)
  }
  return fields
}

/** A tag with an id or with fields. */
function reviveWhole(node: Fields, reading: Reading, depth: number): unknown {
  const { $: tag, id, fields } = node
  const objects = id === undefined ? undefined : reading.objects
  const made = unfilled(node)
  objects?.set(id, made)
  let result = untag(node, reading, depth, made)
  objects?.set(id, result)
  if (fields === undefined) return result
  if (!isFields(fields) || !mayHave(tag, fields)) throw malformed()
  result = reading.forms.withFields(result, reviveFields(fields, reading, depth), tag)
  objects?.set(id, result)
  return result
}

/** One field must not make an array billions of items long. */
function mayHave(tag: unknown, fields: Fields): boolean {
  if (tag !== 'array') return tag === 'set' || tag === 'map' || tag === 'date' || tag === 'error'
  return Object.keys(fields).every(key => key !== 'length' && !isIndex(key))
}

function isIndex(key: string): boolean {
  return String(Number(key) >>> 0) === key && key !== '4294967295'
}

/** The object that a tag will become, before its parts are read. */
function unfilled({ $: tag, kind, value }: Fields): unknown {
  if (tag === 'set') return new Set()
  if (tag === 'map') return new Map()
  return tag === 'error' ? errorNamed(String(kind), '') : value
}

function untag(node: Fields, reading: Reading, depth: number, made?: unknown): unknown {
  const { $: tag, value } = node
  const { forms } = reading
  if (tag === 'undefined') return undefined
  if (typeof value === 'string') {
    if (tag === 'bytes') return forms.bytes(value)
    if (tag === 'number') return forms.number(value)
    if (tag === 'bigint' && /^-?\d+$/.test(value)) return forms.bigint(value)
  } else if (typeof value === 'number' || value === null) {
    if (tag === 'date') return forms.date(new Date(value ?? Number.NaN))
    if (tag === 'ref' && reading.objects?.has(value)) return reading.objects.get(value)
  } else if (Array.isArray(value)) {
    if (tag === 'array') return reviveItems(value, reading, depth)
    if (tag === 'set') return forms.set(reviveItems(value, reading, depth), made as Set<unknown>)
    if (tag === 'map' && value.every(isPair)) {
      for (const pair of value) reviveItems(pair, reading, depth)
      return forms.map(value, made as Map<unknown, unknown>)
    }
  } else if (isFields(value)) {
    if (tag === 'object') return reviveFields(value, reading, depth)
    if (tag === 'dictionary') return forms.dictionary(reviveFields(value, reading, depth))
    if (tag === 'error') {
      return forms.error(reviveFields(value, reading, depth), (made ?? unfilled(node)) as Error)
    }
  }
  throw malformed()
}

function malformed(): TypeError {
  return new TypeError('The encoded value has a malformed tag.')
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function isPair(value: unknown): value is Pair {
  return Array.isArray(value) && value.length === 2
}
