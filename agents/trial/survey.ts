// Finds what a package exports.

export interface Found {
  /** From the module's namespace, so `default` comes first for all of a CommonJS package. */
  keys: string[]
  /** The same for every name of one function. Absent for other values. */
  functionId?: number
}

export interface Survey {
  found: Found[]
  /** False if a limit cut the search short. */
  complete: boolean
}

interface Place {
  keys: string[]
  value: unknown
}

/** Levels of names, not counting `default`. */
const deepest = 3
const mostFound = 5000
/** An object with more fields than this, and no function among them, is a table of data. */
const dataFields = 100

const plumbing = /^(?:__|(?:prototype|constructor|caller|arguments|super_)$)/
const languagePrototypes = new Set<unknown>([
  Object.prototype,
  Function.prototype,
  Object.getPrototypeOf(async () => {}),
  Object.getPrototypeOf(function* () {}),
  Error,
  Error.prototype,
])

export function survey(namespace: object): Survey {
  const found: Found[] = []
  const functionIds = new Map<unknown, number>()
  const entered = new Set<unknown>()
  // Breadth first, so that a function gets its shortest name. Named exports go before `default`.
  const places: Place[] = [{ keys: [], value: namespace }]
  for (const { keys: above, value: holder } of places) {
    for (const [key, value, isInherited] of membersOf(holder as object)) {
      if (found.length >= mostFound) return { found, complete: false }
      const keys = [...above, key]
      const depth = keys.length - Number(keys[0] === 'default')
      if (typeof value === 'function') {
        // An inherited method does something else for each object that has it.
        const functionId = (isInherited ? undefined : functionIds.get(value)) ?? found.length
        if (!isInherited) functionIds.set(value, functionId)
        found.push({ keys, functionId })
      } else if (depth <= 1) found.push({ keys })
      if (depth < deepest && mayHoldFunctions(value) && !entered.has(value)) {
        entered.add(value)
        places.push({ keys, value })
      }
    }
  }
  return { found, complete: true }
}

function mayHoldFunctions(value: unknown): boolean {
  if (typeof value === 'function') return true
  if (typeof value !== 'object' || value === null || value === globalThis) return false
  const kinds = [Array, Map, Set, RegExp, Date, Promise, ArrayBuffer]
  if (ArrayBuffer.isView(value) || kinds.some(kind => value instanceof kind)) return false
  const keys = Object.keys(value)
  const isFunction = (key: string): boolean => typeof read(value, key) === 'function'
  return keys.length <= dataFields || keys.some(isFunction)
}

function membersOf(holder: object): [key: string, value: unknown, isInherited: boolean][] {
  const members = new Map<string, [string, unknown, boolean]>()
  const isFunction = typeof holder === 'function'
  for (let at = holder; at && !languagePrototypes.has(at); at = Object.getPrototypeOf(at)) {
    for (const key of Object.getOwnPropertyNames(at)) {
      if (members.has(key) || plumbing.test(key)) continue
      const isInherited = at !== holder
      // Inherited getters are how chainable builders make new members without end.
      const value = isInherited ? Object.getOwnPropertyDescriptor(at, key)?.value : read(at, key)
      const isOfEveryFunction = isFunction && (key === 'name' || key === 'length')
      if ((isInherited || isOfEveryFunction) && typeof value !== 'function') continue
      members.set(key, [key, value, isInherited])
    }
  }
  return [...members.values()].sort(([a], [b]) => Number(a === 'default') - Number(b === 'default'))
}

function read(holder: object, key: string): unknown {
  try {
    return Reflect.get(holder, key)
  } catch {
    return undefined
  }
}
