// Whether a call's arguments fit the types that its package declares. A call that does not may give
// the examples by accident, as text does where a depth is counted down. A type that cannot be told
// from its spelling allows anything.
import type { Parameter, Signature } from '../../../packages/functions/exported.ts'
import { functionLimits } from '../../../packages/functions/limits.ts'
import { unionOf } from '../../../packages/trial/kinds.ts'
import type { Sort } from '../code/basics.ts'
import type { Argument, Call } from './derivation.ts'
import { traitsOf } from './values.ts'

/** Undefined stands for anything. */
type Allowed = { sorts: Sort[]; texts: string[] } | undefined

interface Slot {
  allowed: Allowed
  /** It is an upper bound, which `Infinity` lifts. Other functions may never return with that. */
  isLimit: boolean
  /** Of an object of options. */
  fields: Map<string, Allowed>
}

export interface Overload {
  slots: Slot[]
  hasRest: boolean
}

const listOf = (item: string): RegExp =>
  new RegExp(String.raw`^(?:(?:readonly )?${item}\[\]|(?:readonly)?array\.?<${item}>)$`, 'i')

/** The first that matches a member of a union counts. */
const spellings: [RegExp, ...Sort[]][] = [
  [/^(?:null|undefined|void|bigint|symbol|regexp)$|^\(.*\) ?=>/i],
  [listOf('number'), 'numbers'],
  [listOf('string'), 'texts'],
  [/\[\]$|^(?:readonly )?\[|^(?:readonly)?array\b/i, 'list'],
  [/^string$|^`/i, 'text'],
  [/^number$|^-?\d/i, 'number'],
  [/^(?:boolean|true|false)$/i, 'flag'],
  [/^Date$/, 'date'],
  [/^(?:Uint8Array|Buffer|ArrayBuffer)\b/, 'bytes'],
  [/^object$|^record<|^\{.+\}$/i, 'record', 'list', 'date', 'bytes', 'collection'],
]

export function overloadsOf(signatures: Signature[]): Overload[] {
  // The index may have left further ones out.
  if (signatures.length >= functionLimits.overloads) return []
  return signatures.map(({ parameters }) => ({
    slots: parameters.filter(({ rest }) => !rest).map(slotOf),
    hasRest: parameters.some(({ rest }) => rest),
  }))
}

export function fitsTypes({ tool: { overloads = [], method }, args, over }: Call): boolean {
  // The options of a class go to its constructor.
  const given = method === undefined ? args : args.filter(it => !('options' in it))
  if (overloads.length === 0) return !given.some(isUnbounded)
  // Comments leave parameters out, so a longer call is held to the types of those that they name.
  const long = overloads.filter(({ slots, hasRest }) => hasRest || slots.length >= given.length)
  const fits = ({ slots }: Overload): boolean =>
    given.every((argument, at) => fitsSlot(slots[at], argument, over?.at === at ? over : undefined))
  return (long.length > 0 ? long : overloads).some(fits)
}

function fitsSlot(slot: Slot | undefined, argument: Argument, over: Call['over']): boolean {
  if (isUnbounded(argument) && !slot?.isLimit) return false
  if (!slot) return true
  if (!allows(slot.allowed, argument, over)) return false
  if (!('options' in argument)) return true
  return argument.options.every(([name, value]) => allows(slot.fields.get(name), value, undefined))
}

function isUnbounded(argument: Argument): boolean {
  return 'constant' in argument && argument.constant === Infinity
}

function allows(allowed: Allowed, argument: Argument, over: Call['over']): boolean {
  if (!allowed) return true
  const sorts = sortsOf(argument, over)
  const isKnown = sorts.length > 0 && !sorts.includes('mixed') && !sorts.includes('object')
  if (!isKnown || sorts.some(sort => allowed.sorts.includes(sort))) return true
  if ('constant' in argument) return allowed.texts.some(text => text === argument.constant)
  return sorts[0] === 'text' && allowed.texts.length > 0
}

function sortsOf(argument: Argument, over: Call['over']): Sort[] {
  if ('options' in argument) return ['record']
  if ('constant' in argument) return traitsOf([argument.constant]).sorts
  if (over?.as === 'keys') return ['text']
  return over ? argument.value.inner.sorts : argument.value.sorts
}

function slotOf({ name, type, resolved, options = [] }: Parameter): Slot {
  const isOptions = options.length > 0 && /^[\w.]+$/.test(resolved ?? type ?? '')
  return {
    allowed: allowedBy(isOptions ? 'object' : (resolved ?? type)),
    isLimit: /^max|depth$|limit$/i.test(name),
    fields: new Map(options.map(option => [option.name, allowedBy(option.type)])),
  }
}

function allowedBy(type: string | undefined): Allowed {
  if (!type || type.length >= functionLimits.typeChars) return undefined
  const allowed: Allowed = { sorts: [], texts: [] }
  for (const member of unionOf(type)) {
    const literal = /^(['"])([^\\]*)\1$/.exec(member)?.[2]
    const [spelling, ...sorts] = spellings.find(([pattern]) => pattern.test(member)) ?? []
    if (literal !== undefined) allowed.texts.push(literal)
    else if (spelling) allowed.sorts.push(...sorts)
    else return undefined
  }
  return allowed
}
