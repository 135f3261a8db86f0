// The calls of a trial. The host rewinds the sandbox after each, so all find the same arguments.
// The expected result stays outside, where no package can read it.
import { methodsOf } from './data-view.ts'
import { kindOf, noValue, pending, spell } from './results.ts'

type Callable = (...args: unknown[]) => unknown
type Holder = Record<string, unknown>

/** All that is told of the expected result. */
export interface Wanted {
  kind: string
  maxChars: number
}

/** By these an instance gives its value as text or as a number. */
const conversions: Record<string, string[]> = {
  string: ['toString'],
  number: ['toNumber', 'valueOf'],
}

const { apply, construct } = Reflect
const { parse } = JSON
const languageMethods = new Set<unknown>([Object.prototype.toString, Object.prototype.valueOf])
const sourceOf = Function.prototype.toString
const nativeEnd = '[native code]\n}'
let outcome = noValue

export function lastOutcome(): string {
  return outcome
}

/** False only if its source shows that it cannot see them. A class may inherit its constructor. */
function takesArguments(target: Callable): boolean {
  if (target.length > 0) return true
  const source: string = apply(sourceOf, target, [])
  if (!/^(?!class\b)[\w$*\s]*\(\s*\)/.test(source)) return true
  return source.includes('arguments') || source.includes('eval') || source.endsWith(nativeEnd)
}

/** The engine's and the stand-ins' functions show no source. Nor does a bound one, of any origin. */
function isOfPackage(target: Callable): boolean {
  return !apply(sourceOf, target, []).endsWith(nativeEnd) || target.name.startsWith('bound ')
}

/** After a conversion, the text begins with that method's name and a line break. */
function judge(value: unknown, { kind, maxChars }: Wanted, mayConvert: boolean): string {
  const own = kindOf(value)
  if (own === kind) return spell(value, maxChars)
  if (own !== 'Object' || !mayConvert) return noValue
  for (const name of conversions[kind] ?? []) {
    const method = (value as Holder)[name]
    if (typeof method !== 'function' || languageMethods.has(method)) continue
    return `${name}\n${spell(apply(method, value, []), maxChars)}`
  }
  return noValue
}

export function attempt(call: () => unknown, wanted: Wanted, mayConvert = false): string {
  try {
    const result = call()
    if (typeof (result as Holder | undefined)?.then !== 'function') {
      outcome = judge(result, wanted, mayConvert)
      return outcome
    }
    outcome = pending
    Promise.resolve(result)
      .then(value => {
        outcome = judge(value, wanted, mayConvert)
      })
      .catch(() => {
        outcome = noValue
      })
  } catch {
    outcome = noValue
  }
  return outcome
}

/**
 * Gives the function with which the host makes each first call. `paths` lead to the exports, and
 * each of `orders` lists places among the arguments. A setting is JSON: `[place, name, value]`.
 */
export function caller(
  namespace: object,
  paths: string[][],
  args: unknown[],
  orders: number[][],
  wanted: Wanted,
): (action: number, at: number, order: number, setting?: string) => string | undefined {
  const lists = orders.map(order => order.map(place => args[place]))
  let instance: Holder
  let methods: string[]

  function build(target: Callable, list: unknown[], given: number): string {
    const hasSetting = list.length > given
    const isGivenSome = given > 0 && takesArguments(target)
    instance = construct(target, list)
    methods = methodsOf(instance)
    // A call that no argument can reach does not do the example's job, whatever it gives.
    if (args.length > 0 && !isGivenSome)
      methods = methods.filter(name => takesArguments(instance[name] as Callable))
    // The options that a package declares are for its own methods, and not for those of a stream.
    if (hasSetting) methods = methods.filter(name => isOfPackage(instance[name] as Callable))
    return methods.join(' ')
  }

  return (action, at, order, setting) => {
    const list = lists[order] as unknown[]
    if (setting) {
      const [place, name, value] = parse(setting)
      list[place] = { [name]: value }
    }
    const call = (): unknown => {
      if (action === 2) return apply(instance[methods[at] as string] as Callable, instance, list)
      const keys = paths[at] as string[]
      let holder: unknown
      let target: unknown = namespace
      for (let level = 0; level < keys.length; level++) {
        holder = target
        target = (holder as Holder)[keys[level] as string]
      }
      if (action === 1) return build(target as Callable, list, (orders[order] as number[]).length)
      return apply(target as Callable, keys.length > 1 ? holder : undefined, list)
    }
    if (action !== 1) return attempt(call, wanted, true) === noValue ? undefined : outcome
    try {
      return call() as string
    } catch {
      return undefined
    }
  }
}
