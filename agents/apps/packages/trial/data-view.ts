// What of a result can be handed to a function in another sandbox.

const deepest = 32
const mostMethods = 80

const { getPrototypeOf, getOwnPropertyNames, getOwnPropertyDescriptor, keys } = Object

/** Instances count by their fields. Throws for what is no data, and past about `maxChars`. */
export function dataViewOf(root: unknown, maxChars: number): unknown {
  let charsLeft = maxChars

  function view(value: unknown, depth: number): unknown {
    charsLeft -= typeof value === 'string' ? value.length + 2 : 2
    if (charsLeft < 0 || depth > deepest) throw new RangeError('The value is too large.')
    if (typeof value !== 'object' || value === null) {
      if (value === undefined || typeof value === 'function') throw new TypeError('It is no data.')
      return value
    }
    const inner = (item: unknown): unknown => view(item, depth + 1)
    if (Array.isArray(value)) return Array.from(value, inner)
    if (value instanceof Date) return new Date(value.getTime())
    if (value instanceof Set) return new Set(Array.from(value, inner))
    if (value instanceof Map) return new Map(Array.from(value, inner) as [unknown, unknown][])
    if (value instanceof Uint8Array && value.length < charsLeft) return value
    if (!isOrdinary(value)) throw new TypeError('It is no data.')
    const fields = Object.entries(value).filter(([, field]) => isData(field))
    return Object.fromEntries(fields.map(([key, field]) => [inner(key), inner(field)]))
  }

  return view(root, 0)
}

/** The methods that a package has given to an object. */
export function methodsOf(value: unknown): string[] {
  if (!isOrdinary(value)) return []
  const names = new Set<string>()
  for (let at = value; at && at !== Object.prototype; at = getPrototypeOf(at)) {
    for (const name of at === value ? keys(at) : getOwnPropertyNames(at)) {
      const isMethod = typeof getOwnPropertyDescriptor(at, name)?.value === 'function'
      if (isMethod && name !== 'constructor' && /^[a-z]\w{0,60}$/i.test(name)) names.add(name)
    }
  }
  return [...names].slice(0, mostMethods)
}

/** The methods of what `new` makes of a function. */
export function instanceMethodsOf({ prototype }: { prototype?: unknown }): string[] {
  return typeof prototype === 'object' && prototype ? methodsOf(Object.create(prototype)) : []
}

function isData(field: unknown): boolean {
  return field !== undefined && typeof field !== 'function'
}

function isOrdinary(value: unknown): value is object {
  return typeof value === 'object' && Object.prototype.toString.call(value) === '[object Object]'
}
