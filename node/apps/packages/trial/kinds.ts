// The kinds of value that a declared type allows. They order trials and hits, and rule nothing out.
import type { Parameter, Signature } from '../functions/exported.ts'

/** A bit for each kind. */
export type Kinds = number

/** The result, and then the arguments. */
export type Shape = Kinds[]

/** Each is named as in agents/apps/packages/trial/results.ts, with the types that allow it. */
const kinds: [name: string, types: RegExp][] = [
  ['function', /=>|^function\b/i],
  ['Array', /\[\]$|^\[|^(?:readonly)?array|^iterable/i],
  ['string', /^string$|^['"`]/i],
  ['number', /^number$|^-?\d/i],
  ['boolean', /^(?:boolean|true|false)$| is /i],
  ['Date', /^date/i],
  ['Object', /^object\b|^record<|^\{/i],
]
export const anyKind = 2 ** (kinds.length + 1) - 1

export function kindNamed(name: string): Kinds {
  const at = kinds.findIndex(([known]) => known === name)
  return 2 ** (at < 0 ? kinds.length : at)
}

export function kindsOf(type = ''): Kinds {
  const members = unionOf(type.replace(/^Promise<(.*)>$/s, '$1'))
  return members.reduce((all, member) => {
    if (member === 'undefined' || member === 'null') return all
    const [name] = kinds.find(([, types]) => types.test(member)) ?? []
    return all | (name ? kindNamed(name) : anyKind)
  }, 0)
}

/** The members of a union, which may have unions within brackets. */
export function unionOf(type: string): string[] {
  const members = ['']
  let depth = 0
  for (const [token] of type.matchAll(/=>|[|<>()[\]{}]|[^=|<>()[\]{}]+|=/g)) {
    if ('<([{'.includes(token)) depth++
    else if ('>)]}'.includes(token)) depth--
    if (token === '|' && depth === 0) members.push('')
    else members[members.length - 1] += token
  }
  return members
    .map(member => member.trim())
    .filter((member, at) => member || at === members.length - 1)
}

/** One for each count of arguments that it takes. None if the kind of its result is not known. */
export function shapesOf({ parameters, returns }: Signature): Shape[] {
  const result = kindsOf(returns)
  if (result === anyKind) return []
  const kindsIn = ({ type, resolved, rest }: Parameter): Kinds =>
    rest ? anyKind : kindsOf(resolved ?? type)
  const all = [result, ...parameters.map(kindsIn)]
  const required = parameters.filter(({ optional, rest }) => !optional && !rest).length
  return all.map((_, count) => all.slice(0, count + 1)).slice(required)
}

export function allows(declared: Shape, given: Shape): boolean {
  return declared.length === given.length && declared.every((all, at) => all & (given[at] ?? 0))
}
