// Values to pass in the place of an argument, to learn whether a function uses that argument.
import { kindOf } from './results.ts'

/** What a stand-in throws as soon as it is used. Catching it does not hide the use. */
const use = new Error('The argument is used.')
let wasUsed = false

export function wasStandInUsed(): string {
  return wasUsed ? 'used' : ''
}

/** A function that heeds the argument gives another result in one of the first four rounds. */
export function standIn(args: unknown[], place: number, round: number): unknown {
  const value = args[place]
  const all = othersThan(value, args)
  return round < all.length ? all[round] : value
}

function noteUse(): never {
  wasUsed = true
  throw use
}

function othersThan(value: unknown, args: unknown[]): unknown[] {
  if (typeof value === 'number') return [value + 1, 0, 1, -value * 37 - 100]
  if (typeof value === 'boolean') return [!value]
  if (typeof value === 'string') {
    // Text often names a field of another argument.
    const [key = ''] = args.flatMap(arg =>
      kindOf(arg) === 'Object' ? Object.keys(Object(arg)) : [],
    )
    return ['', key, value.slice(1), `z ${value}9`]
  }
  if (typeof value === 'function') return [noteUse]
  if (value instanceof Date) return [new Date(0), new Date(value.getTime() * 2 + 1e11)]
  if (value instanceof Map) return [new Map()]
  if (value instanceof Set) return [new Set()]
  if (value instanceof RegExp) return [/(?!)/, /./gs]
  const hasFields =
    ['Object', 'Array'].includes(kindOf(value)) && Object.keys(Object(value)).length > 0
  if (!hasFields) return [noteUse()]
  const get = (target: object, key: string | symbol): unknown =>
    Object.hasOwn(target, key) ? noteUse() : Reflect.get(target, key)
  return [new Proxy(value as object, { get, ownKeys: noteUse })]
}
