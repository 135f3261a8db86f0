// The writing half of the state codec. The sandbox's JSON.stringify is native and its loops are
// slow, so this copies only the containers that hold something to tag, and makes no call for a
// short string or an ordinary number.
import { toBase64 } from './base64.ts'

export const maxDepth = 200
const longTextChars = 16_384

const { rawJSON } = JSON as { rawJSON?: (json: string) => unknown }

/** Its message reads `state.cache.lookup is a function`. */
export class UnencodableError extends TypeError {}

type Fields = Record<string, unknown>

/** Where the walk stands: `keys[i]` leads from `containers[i]` to the next. */
interface Trail {
  rootName: string
  containers: object[]
  keys: (string | number)[]
}

/** A value that `JSON.stringify` writes without loss. It shares its untagged parts with `value`. */
export function tagged(value: unknown, rootName: string): unknown {
  return tag(value, { rootName, containers: [], keys: [] }, 0)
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
      throw new UnencodableError(`${pathTo(trail, depth)} is a ${typeof value}`)
  }
}

function tagObject(value: object, trail: Trail, depth: number): unknown {
  const { containers } = trail
  const earlier = containers.indexOf(value)
  if (earlier >= 0) {
    throw new UnencodableError(
      `${pathTo(trail, depth)} is a cycle back to ${pathTo(trail, earlier)}`,
    )
  }
  if (depth >= maxDepth) {
    throw new UnencodableError(`${pathTo(trail, 6)}… is nested more than ${maxDepth} levels deep`)
  }
  containers.push(value)
  const prototype = Object.getPrototypeOf(value)
  let result: unknown
  if (prototype === Object.prototype) {
    result = tagFields(value as Fields, trail, depth)
    if ('$' in value) result = { $: 'object', value: result }
  } else if (prototype === Array.prototype) {
    result = tagItems(value as unknown[], trail, depth)
  } else {
    result = tagInstance(value, prototype, trail, depth)
  }
  containers.pop()
  return result
}

function tagInstance(value: object, prototype: object | null, trail: Trail, depth: number): Fields {
  if (value instanceof Uint8Array) return { $: 'bytes', value: verbatim(toBase64(value)) }
  switch (prototype) {
    // Kept apart from `{}`: a table of words must not gain a `constructor` on its next turn.
    case null:
      return { $: 'dictionary', value: tagFields(value as Fields, trail, depth) }
    case Date.prototype:
      return { $: 'date', value: (value as Date).getTime() }
    case Set.prototype:
      return { $: 'set', value: tagItems([...(value as Set<unknown>)], trail, depth) }
    case Map.prototype:
      return { $: 'map', value: tagPairs([...(value as Map<unknown, unknown>)], trail, depth) }
  }
  const className = prototype.constructor?.name
  const kind = className && className !== 'Object' ? className : 'a class'
  throw new UnencodableError(`${pathTo(trail, depth)} is an instance of ${kind}`)
}

function tagItems(items: unknown[], trail: Trail, depth: number): unknown[] {
  let result = items
  for (let index = 0, count = items.length; index < count; index++) {
    const item = items[index]
    // `item - item` is 0 only for a finite number.
    if (typeof item === 'number' && item !== 0 && item - item === 0) continue
    if (typeof item === 'string' && item.length < longTextChars) continue
    trail.keys[depth] = index
    const replacement = tag(item, trail, depth + 1)
    if (replacement === item) continue
    if (result === items) result = items.slice()
    result[index] = replacement
  }
  return result
}

function tagFields(fields: Fields, trail: Trail, depth: number): Fields {
  let result = fields
  for (const key in fields) {
    const field = fields[key]
    if (typeof field === 'number' && field !== 0 && field - field === 0) continue
    if (typeof field === 'string' && field.length < longTextChars) continue
    trail.keys[depth] = key
    const replacement = tag(field, trail, depth + 1)
    if (replacement === field) continue
    if (result === fields) result = { ...fields }
    result[key] = replacement
  }
  return result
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

function pathTo({ rootName, containers, keys }: Trail, depth: number): string {
  const steps = keys.slice(0, depth).map((key, level) => {
    if (typeof key === 'number') return `[${key}]`
    const quoted = JSON.stringify(key.length > 60 ? `${key.slice(0, 60)}…` : key)
    if (containers[level] instanceof Map) return `.get(${quoted})`
    return /^[\p{L}_$][\p{L}\p{N}_$]{0,59}$/u.test(key) ? `.${key}` : `[${quoted}]`
  })
  return rootName + steps.join('')
}
