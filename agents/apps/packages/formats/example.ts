import JSON5 from 'json5'
import { literalOf } from '../../../formats/literal.ts'
import { shortened } from '../../../formats/shortened.ts'

/** A call and what it must give. All values are those of JSON5. */
export interface Example {
  args: unknown[]
  result: unknown
}

/** Each part is a JavaScript expression, which only a sandbox evaluates. */
export interface Source {
  args: string[]
  result: string
}

/** As a search takes it: values, or source text for what JSON5 cannot spell. */
export type SearchExample = Example | { source: Source }

export function sourceOf(example: SearchExample): Source {
  if ('source' in example) return example.source
  return { args: example.args.map(arg => literalOf(arg)), result: literalOf(example.result) }
}

export const exampleLimits = {
  /** In one search. A search past any of these is refused. */
  examples: 16,
  chars: 16_384,
  depth: 64,
} as const

const arrow = '=>'
const shownChars = 60

/** Reads `"kitten", "sitting" => 3`. */
export function parseExample(text: string): Example {
  if (text.length > exampleLimits.chars) {
    throw faulty(text, `is longer than ${exampleLimits.chars} characters`, 'Use smaller values.')
  }
  let fault = `has no ${arrow} between its arguments and its result`
  // A string may hold an arrow too. The real one is the first with whole values before it.
  for (let at = text.indexOf(arrow); at >= 0; at = text.indexOf(arrow, at + 1)) {
    const args = read(`[${text.slice(0, at)}\n]`)
    if ('fault' in args) {
      fault = `has arguments that cannot be read (${args.fault})`
      continue
    }
    const after = text.slice(at + arrow.length)
    if (after.trim() === '') throw faulty(text, `has no result after ${arrow}`)
    const result = read(after)
    if ('fault' in result) throw faulty(text, `has a result that cannot be read (${result.fault})`)
    if (!isExampleValue([args.value, result.value])) {
      throw faulty(text, `is nested more than ${exampleLimits.depth} deep`, 'Use simpler values.')
    }
    return { args: args.value as unknown[], result: result.value }
  }
  throw faulty(text, fault)
}

/** Whether JSON5 can spell the value, within the limit on depth. */
export function isExampleValue(value: unknown, depth = 0): boolean {
  if (value === null || ['string', 'number', 'boolean'].includes(typeof value)) return true
  if (depth > exampleLimits.depth) return false
  const isPlain =
    Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]'
  return isPlain && Object.values(value as object).every(item => isExampleValue(item, depth + 1))
}

function read(source: string): { value: unknown } | { fault: string } {
  try {
    return { value: JSON5.parse(source) }
  } catch (error) {
    if (/[“”‘’]/.test(source)) return { fault: 'its quotes are curly, and must be straight' }
    // The position is left out, since it counts in a text that the user did not write.
    return { fault: (error as Error).message.replace(/^JSON5: | at \d+:\d+$/g, '') }
  }
}

export function faulty(
  text: string,
  fault: string,
  remedy = `Write values, with text in quotes, as in '"kitten", "sitting" => 3'.`,
): Error {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim()
  const shown = shortened(line, shownChars)
  return new Error(`The example \`${shown}\` ${fault}. ${remedy}`)
}
