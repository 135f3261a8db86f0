// What a step gives, for all examples at once.
import { decode } from '../../../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../../../agents/formats/turn.ts'
import type { Sighting } from '../../../packages/trial/messages.ts'
import type { Sort } from '../code/basics.ts'

export interface Traits {
  /** The first is the most general. */
  sorts: Sort[]
  /** The fields that all of them have. */
  fields: string[]
}

export interface Value extends Traits {
  /** Empty if the results are no data, and so cannot leave their sandbox. */
  encoded: Encoded
  /** One for each example, if they are data. */
  results: unknown[]
  /** Of the items of lists, or the values of records. */
  inner: Traits
  methods: string[]
  isFunction: boolean
}

const mostFields = 24

/** Undefined if a package has tampered with what was seen. */
export function valueSeen(sighting: Omit<Sighting, 'isAsync'>, count: number): Value | undefined {
  const { results: encoded, methods = [], isFunction = false } = sighting
  const results = encoded === '' ? [] : resultsIn(encoded)
  const isObject = isFunction || methods.length > 0
  if (!results || (results.length !== count && !(isObject && encoded === ''))) return undefined
  const { sorts, fields } = traitsOf(results)
  const isContainer = sorts[0] === 'list' || sorts[0] === 'record'
  const inner = traitsOf(
    isContainer ? results.flatMap(result => Object.values(Object(result))) : [],
  )
  if (methods.length > 0) sorts.push('object')
  return { encoded, results, sorts, fields, inner, methods, isFunction }
}

export function resultsIn(encoded: Encoded): unknown[] | undefined {
  try {
    const results = decode(encoded)
    return Array.isArray(results) ? results : undefined
  } catch {
    return undefined
  }
}

export function sortOf(value: unknown): Sort | undefined {
  if (typeof value === 'string') return 'text'
  if (typeof value === 'number') return 'number'
  if (typeof value === 'boolean') return 'flag'
  if (typeof value !== 'object' || value === null) return undefined
  if (Array.isArray(value)) return 'list'
  if (value instanceof Date) return 'date'
  if (value instanceof Uint8Array) return 'bytes'
  return value instanceof Set || value instanceof Map ? 'collection' : 'record'
}

export function traitsOf(values: unknown[]): Traits {
  if (values.length === 0) return { sorts: [], fields: [] }
  const sort = sortOf(values[0])
  if (!sort || values.some(value => sortOf(value) !== sort)) return { sorts: ['mixed'], fields: [] }
  if (sort === 'list') return { sorts: [sort, ...listSortsOf(values.flat())], fields: [] }
  const keys = sort === 'record' ? Object.keys(values[0] as object).slice(0, mostFields) : []
  const fields = keys.filter(key => values.every(value => Object.hasOwn(value as object, key)))
  return { sorts: [sort], fields }
}

function listSortsOf(items: unknown[]): Sort[] {
  if (items.every(item => typeof item === 'number')) return ['numbers']
  return items.every(item => typeof item === 'string') ? ['texts'] : []
}
