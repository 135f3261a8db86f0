// The ways in which a function is called with an example's arguments.
import { literalOf } from '../../../../../agents/formats/literal.ts'
import type { Setting } from '../declarations.ts'
import { memberOf } from '../import-line.ts'

/** What one pair of parentheses holds. */
export interface ArgumentList {
  /** A place in `Orders.all`. */
  order: number
  setting?: Setting | undefined
}

export interface Form extends ArgumentList {
  /** With these it is `new X(built).method(...)`. */
  built?: ArgumentList | undefined
  method?: string | undefined
  isAsync?: boolean | undefined
  /** A method that turns the result into text or a number. */
  conversion?: string | undefined
}

/** More arguments have too many orders, and only their first and last are moved. */
const mostPermuted = 3
export const asGiven = 0

/** Lists of places among the arguments. */
export class Orders {
  readonly all: number[][] = []
  /** Of all the arguments, but for the given one. */
  readonly others: number[]
  /** What a constructor takes, and what is left for a method. */
  readonly splits: [built: number, rest: number][]

  constructor(readonly count: number) {
    const given = Array.from({ length: count }, (_, place) => place)
    const rotated = (by: number): number[] => [...given.slice(by), ...given.slice(0, by)]
    const whole = count > mostPermuted ? [given, rotated(1), rotated(-1)] : permutationsOf(given)
    this.others = whole.map(order => this.add(order)).slice(1)
    this.splits = [...new Set([0, Math.min(1, count), count])].map(taken => [
      this.add(given.slice(0, taken)),
      this.add(given.slice(taken)),
    ])
  }

  /** Options come after the arguments, and those between are left undefined. */
  withSettings(order: number, settings: Setting[]): ArgumentList[] {
    const { length } = this.all[order] as number[]
    return settings.filter(([place]) => place >= length).map(setting => ({ order, setting }))
  }

  /** `args` has each argument as source text. */
  callOf(target: string, form: Form, args: string[]): string {
    const listOf = ({ order, setting }: ArgumentList): string => {
      // Further examples may have more or fewer arguments than the first.
      const places = args.length === this.count ? (this.all[order] as number[]) : [...args.keys()]
      const list = places.map(place => args[place])
      if (setting) list[setting[0]] = literalOf({ [setting[1]]: setting[2] })
      return `(${Array.from(list, arg => arg ?? 'undefined').join(', ')})`
    }
    const { built, method = '', isAsync, conversion } = form
    const callee = built ? `new ${target}${listOf(built)}${memberOf(method)}` : target
    const call = `${isAsync ? 'await ' : ''}${callee}${listOf(form)}`
    if (!conversion) return call
    return `${isAsync ? `(${call})` : call}${memberOf(conversion)}()`
  }

  private add(order: number[]): number {
    const known = this.all.findIndex(other => `${other}` === `${order}`)
    return known >= 0 ? known : this.all.push(order) - 1
  }
}

/** How many things the call has that the example does not. A plain call has none. */
export function libertiesOf({ order, setting, built, conversion }: Form): number {
  return [built ?? order !== asGiven, setting ?? built?.setting, conversion].filter(Boolean).length
}

function permutationsOf(places: number[]): number[][] {
  if (places.length === 0) return [[]]
  return places.flatMap((first, at) =>
    permutationsOf(places.toSpliced(at, 1)).map(rest => [first, ...rest]),
  )
}
