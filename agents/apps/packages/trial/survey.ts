// Finds what a package exports.
import { methodsOf } from './data-view.ts'

export interface Found {
  /** From the module's namespace, so `default` comes first for all of a CommonJS package. */
  keys: string[]
  /** The same for every name of one function. Absent for other values. */
  functionId?: number
  /** The same for names whose calls do the same. Absent for what cannot be called. */
  callId?: number
  /** Tells a function from others of that name in another sandbox. */
  sketch?: string
  /** It is a class, or a function whose prototype has methods. */
  isConstructor?: boolean
}

export interface Survey {
  found: Found[]
  /** False if a limit cut the search short. */
  complete: boolean
}

interface Known {
  functionId: number
  sketch: string
  isClass: boolean
  isConstructor: boolean
  /** Then it may do something else for each object that has it. */
  usesThis: boolean
  callIds: Map<unknown, number>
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

const sourceOf = Function.prototype.toString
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
  const functions = new Map<unknown, Known>()
  const entered = new Set<unknown>()
  // Breadth first, so that a function gets its shortest name. Named exports go before `default`.
  const places: Place[] = [{ keys: [], value: namespace }]
  for (const { keys: above, value: holder } of places) {
    for (const [key, value] of membersOf(holder as object)) {
      if (found.length >= mostFound) return { found, complete: false }
      const keys = [...above, key]
      const depth = keys.length - Number(keys[0] === 'default')
      if (typeof value === 'function') {
        const known = functions.get(value) ?? study(value, found.length)
        functions.set(value, known)
        const { functionId, sketch, isClass, isConstructor, usesThis, callIds } = known
        const self = usesThis && keys.length > 1 ? holder : undefined
        const callId = callIds.get(self) ?? found.length
        callIds.set(self, callId)
        found.push({ keys, functionId, sketch, isConstructor, ...(!isClass && { callId }) })
      } else if (depth <= 1) found.push({ keys })
      if (depth < deepest && mayHoldFunctions(value) && !entered.has(value)) {
        entered.add(value)
        places.push({ keys, value })
      }
    }
  }
  return { found, complete: true }
}

function study(value: object, functionId: number): Known {
  const source: string = sourceOf.call(value)
  const name = read(value, 'name')
  const isClass = /^class\b(?!\s*\()/.test(source.slice(0, 20))
  return {
    functionId,
    sketch: `${source.length} ${typeof name === 'string' ? name.slice(0, 80) : ''}`,
    isClass,
    isConstructor: isClass || methodsOf(read(value, 'prototype')).length > 0,
    usesThis: source.includes('this') || source.includes('[native code]'),
    callIds: new Map(),
  }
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

function membersOf(holder: object): [key: string, value: unknown][] {
  const members = new Map<string, unknown>()
  const isFunction = typeof holder === 'function'
  for (let at = holder; at && !languagePrototypes.has(at); at = Object.getPrototypeOf(at)) {
    for (const key of Object.getOwnPropertyNames(at)) {
      if (members.has(key) || plumbing.test(key)) continue
      const isInherited = at !== holder
      // Inherited getters are how chainable builders make new members without end.
      const value = isInherited ? Object.getOwnPropertyDescriptor(at, key)?.value : read(at, key)
      const isOfEveryFunction = isFunction && (key === 'name' || key === 'length')
      if ((isInherited || isOfEveryFunction) && typeof value !== 'function') continue
      members.set(key, value)
    }
  }
  return [...members].sort(([a], [b]) => Number(a === 'default') - Number(b === 'default'))
}

function read(holder: object, key: string): unknown {
  try {
    return Reflect.get(holder, key)
  } catch {
    return undefined
  }
}
