// The writing half of the state codec. The sandbox's JSON.stringify is native and its loops are
// slow, so this copies only the containers that hold something to tag, and makes no call for a
// short string or an ordinary number.

import { toBase64 } from './base64.ts'
import { namedFieldOf } from './byte-fields.ts'
import { kindOf } from './error-kinds.ts'
import { maxDepth } from './repeats.ts'
import { shortened } from './shortened.ts'

const longTextChars = 16_384
/** Listing an array's keys makes a string for each item. */
const longArrayItems = 500_000

const hole = { $: 'hole' }

const { rawJSON } = JSON as { rawJSON?: (json: string) => unknown }
/** Absent in the sandbox. What Node's own functions give an operator's service is sent as bytes. */
const bufferPrototype = (globalThis as { Buffer?: { prototype: object } }).Buffer?.prototype
const { getPrototypeOf, ownKeys } = Reflect
const { isArray } = Array
const { getTime } = Date.prototype
const { prototype: arrayPrototype } = Array
const { prototype: objectPrototype } = Object
const { propertyIsEnumerable: isEnumerable, __lookupGetter__: getterOf } = Object.prototype as {
  propertyIsEnumerable(key: PropertyKey): boolean
  __lookupGetter__(key: PropertyKey): unknown
}

/** Its message reads `state.cache.lookup is a function`. */
export class UnencodableError extends TypeError {}

/** What becomes of an object that is held twice. Only `cyclic` lets one hold itself. */
export type Repeats = 'copied' | 'shared' | 'cyclic'

type Fields = Record<string, unknown>
type Key = string | symbol

/** Where the walk stands: `keys[i]` leads from `containers[i]` to the next. */
interface Trail {
  rootName: string
  repeats: Repeats
  containers: object[]
  keys: (string | number)[]
  seen: Set<object>
  seenCount: number
  /** Of the objects that were met twice. */
  ids: Map<object, number> | undefined
}

/** A value that `JSON.stringify` writes without loss. It shares its untagged parts with `value`. */
export function tagged(value: unknown, rootName: string, repeats: Repeats): unknown {
  const trail: Trail = {
    rootName,
    repeats,
    containers: [],
    keys: [],
    seen: new Set(),
    seenCount: 0,
    ids: undefined,
  }
  let result = tag(value, trail, 0)
  if (trail.ids) {
    // Only now is it known which objects need an id where they first stand.
    result = undefined
    trail.seen.clear()
    trail.seenCount = 0
    result = tag(value, trail, 0)
  }
  return result
}

function tag(value: unknown, trail: Trail, depth: number): unknown {
  switch (typeof value) {
    case 'object':
      return value === null ? null : tagObject(value, trail, depth)
    case 'string':
      return value.length < longTextChars ? value : longText(value)
    case 'boolean':
      return value
    case 'number':
      if (Object.is(value, -0)) return { $: 'number', value: '-0' }
      return Number.isFinite(value) ? value : { $: 'number', value: String(value) }
    case 'undefined':
      return { $: 'undefined' }
    case 'bigint':
      return { $: 'bigint', value: String(value) }
    default:
      throw refusal(trail, depth, `is a ${typeof value}`)
  }
}

function tagObject(value: object, trail: Trail, depth: number): unknown {
  const { size } = trail.seen.add(value)
  if (size === trail.seenCount) {
    const earlier = trail.repeats === 'cyclic' ? -1 : trail.containers.indexOf(value)
    if (earlier >= 0 && earlier < depth) {
      throw refusal(trail, depth, `is a cycle back to ${pathTo(trail, earlier)}`)
    }
    if (trail.repeats !== 'copied') return referenceTo(value, trail)
  }
  trail.seenCount = size
  if (depth >= maxDepth) {
    throw new UnencodableError(`${pathTo(trail, 6)}… is nested more than ${maxDepth} levels deep`)
  }
  trail.containers[depth] = value
  const prototype = getPrototypeOf(value)
  const id = trail.ids?.get(value)
  let result: Fields
  if (prototype === objectPrototype) {
    const fields = tagFields(value as Fields, ownKeys(value), trail, depth)
    if (id === undefined && !('$' in value)) return fields
    result = { $: 'object', value: fields }
  } else if (prototype === arrayPrototype && isArray(value)) {
    const items = tagItems(value, trail, depth)
    // An array's keys are its indices, then `length`, then its named fields.
    const keys = value.length > longArrayItems ? lastKeysOf(value) : ownKeys(value)
    if (keys[keys.length - 1] !== 'length') {
      const named = keys.slice(keys.lastIndexOf('length') + 1)
      // A copy, since JSON.stringify would heed a field named toJSON.
      result = withFields({ $: 'array', value: [...items] }, named, trail, depth)
    } else if (id === undefined) return items
    else result = { $: 'array', value: items }
  } else result = tagInstance(value, prototype, trail, depth)
  if (id !== undefined) result.id = id
  return result
}

function referenceTo(value: object, trail: Trail): Fields {
  trail.ids ??= new Map()
  const id = trail.ids.get(value) ?? trail.ids.size
  trail.ids.set(value, id)
  return { $: 'ref', value: id }
}

function tagInstance(value: object, prototype: object | null, trail: Trail, depth: number): Fields {
  switch (prototype) {
    // Kept apart from `{}`: a table of words must not gain a `constructor` on its next turn.
    case null:
      return { $: 'dictionary', value: tagFields(value as Fields, ownKeys(value), trail, depth) }
    case Uint8Array.prototype:
    case bufferPrototype: {
      const bytes = value as Uint8Array
      const key = namedFieldOf(bytes)
      if (key !== undefined) throw refusal(trail, depth, `is bytes with the field ${String(key)}`)
      return { $: 'bytes', value: verbatim(toBase64(bytes)) }
    }
    case Date.prototype: {
      const result = { $: 'date', value: getTime.call(value) }
      const keys = ownKeys(value)
      return keys.length === 0 ? result : withFields(result, keys, trail, depth)
    }
    case Set.prototype: {
      const items = tagItems([...(value as Set<unknown>)], trail, depth)
      return withFields({ $: 'set', value: items }, ownKeys(value), trail, depth)
    }
    case Map.prototype: {
      const pairs = tagPairs([...(value as Map<unknown, unknown>)], trail, depth)
      return withFields({ $: 'map', value: pairs }, ownKeys(value), trail, depth)
    }
  }
  if (value instanceof Error) return tagError(value, trail, depth)
  const className = prototype.constructor?.name
  const kind = className && className !== 'Object' ? className : 'a class'
  throw refusal(trail, depth, `is an instance of ${kind}`)
}

/** Its stack is left out: the lines are those of a bundle, or of a host's own files. */
function tagError(error: Error, trail: Trail, depth: number): Fields {
  const kind = kindOf(error)
  const shown = Object.keys(error).filter(key => key !== 'stack')
  const hidden: Fields = Object.create(null)
  for (const key of ['name', 'message', 'code', 'cause', 'errors']) {
    if (key in error && !shown.includes(key)) hidden[key] = Reflect.get(error, key)
  }
  if (hidden.name === kind) delete hidden.name
  const value = tagFields(hidden, ownKeys(hidden), trail, depth)
  return withFields({ $: 'error', kind, value }, shown, trail, depth)
}

function lastKeysOf(array: unknown[]): Key[] {
  const hasOnlyItems = Object.values(array).length === array.length && !array.includes(undefined)
  return hasOnlyItems ? ['length', ...Object.getOwnPropertySymbols(array)] : ownKeys(array)
}

/** Adds the named fields of the container at `depth` to its tag. */
function withFields(result: Fields, keys: Key[], trail: Trail, depth: number): Fields {
  if (keys.length === 0) return result
  const fields = Object.create(null)
  for (const key of keys) {
    const descriptor = Object.getOwnPropertyDescriptor(trail.containers[depth], key)
    Object.defineProperty(fields, key, descriptor as PropertyDescriptor)
  }
  result.fields = tagFields(fields, keys, trail, depth)
  return result
}

function tagItems(items: unknown[], trail: Trail, depth: number): unknown[] {
  let result = items
  for (let index = 0, count = items.length; index < count; index++) {
    const item = items[index]
    // `item - item` is 0 only for a finite number.
    if (typeof item === 'number' && item !== 0 && item - item === 0) continue
    if (typeof item === 'string' && item.length < longTextChars) continue
    trail.keys[depth] = index
    const isHole = item === undefined && !(index in items)
    const replacement = isHole ? hole : tag(item, trail, depth + 1)
    if (replacement === item) continue
    if (result === items) result = [...items]
    result[index] = replacement
  }
  return result
}

function tagFields(fields: Fields, keys: Key[], trail: Trail, depth: number): Fields {
  let result = fields
  for (let index = 0, count = keys.length; index < count; index++) {
    const key = keys[index] as Key
    if (typeof key === 'symbol' || getterOf.call(fields, key) || !isEnumerable.call(fields, key)) {
      throw oddField(fields, key, trail, depth)
    }
    const field = fields[key]
    if (typeof field === 'number' && field !== 0 && field - field === 0) continue
    if (typeof field === 'string' ? field.length < longTextChars : typeof field === 'boolean')
      continue
    trail.keys[depth] = key
    const replacement = tag(field, trail, depth + 1)
    if (replacement === field) continue
    if (result === fields) result = { ...fields }
    result[key] = replacement
  }
  return result
}

function oddField(fields: Fields, key: Key, trail: Trail, depth: number): UnencodableError {
  if (typeof key === 'symbol') return refusal(trail, depth, `has the symbol key ${String(key)}`)
  trail.keys[depth] = key
  return refusal(trail, depth + 1, getterOf.call(fields, key) ? 'is a getter' : 'is not enumerable')
}

function tagPairs(pairs: [unknown, unknown][], trail: Trail, depth: number): unknown[] {
  for (const [index, pair] of pairs.entries()) {
    const [key, value] = pair
    trail.keys[depth] = index
    pair[0] = tag(key, trail, depth + 1)
    if (typeof key === 'string') trail.keys[depth] = key
    pair[1] = tag(value, trail, depth + 1)
  }
  return pairs
}

/** QuickJS parses text seven times as fast as it quotes it, so most long text is not quoted. */
function longText(text: string & { isWellFormed?(): boolean }): unknown {
  if (!rawJSON || !text.isWellFormed?.()) return text
  try {
    return JSON.parse(`"${text}"`).length === text.length ? verbatim(text) : text
  } catch {
    return text
  }
}

/** For text in which nothing needs an escape. */
function verbatim(text: string): unknown {
  return rawJSON ? rawJSON(`"${text}"`) : text
}

function refusal(trail: Trail, depth: number, fault: string): UnencodableError {
  return new UnencodableError(`${pathTo(trail, depth)} ${fault}`)
}

function pathTo({ rootName, containers, keys }: Trail, depth: number): string {
  const steps = keys.slice(0, depth).map((key, level) => {
    if (typeof key === 'number') return `[${key}]`
    const quoted = JSON.stringify(shortened(key, 60))
    if (containers[level] instanceof Map) return `.get(${quoted})`
    return /^[\p{L}_$][\p{L}\p{N}_$]{0,59}$/u.test(key) ? `.${key}` : `[${quoted}]`
  })
  return rootName + steps.join('')
}
