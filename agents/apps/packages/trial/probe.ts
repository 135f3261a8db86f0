// One call of a composition search, made for every example.
import { decode, encodeAsTree } from '../../../formats/state-codec.ts'
import { dataViewOf, methodsOf } from './data-view.ts'

export type Expression = (namespace: unknown, ...operands: unknown[]) => unknown

const failed = ''
const pending = '?'

const { parse, stringify } = JSON
let observation = failed

/**
 * Each operand is an encoded list, with a value for each example. Gives a line of JSON about the
 * results' methods, and then the encoded results if they are data.
 */
export function probe(
  namespace: unknown,
  expression: Expression,
  operands: string[],
  maxChars: number,
): string {
  try {
    const columns = operands.map(text => (text.includes('"$"') ? decode(text) : parse(text)))
    const results = (columns[0] as unknown[]).map((_, at) => {
      const result = expression(namespace, ...columns.map(column => column[at]))
      if (result === undefined) throw new TypeError('It gave nothing.')
      return result
    })
    if (!results.some(isAwaited)) return observe(results, maxChars)
    observation = failed
    Promise.all(results.map(result => (Array.isArray(result) ? Promise.all(result) : result)))
      .then(values => {
        observation = observe(values, maxChars)
      })
      .catch(() => {})
    return pending
  } catch {
    return failed
  }
}

/** After a probe that was pending. */
export function probed(): string {
  return observation
}

function isAwaited(result: unknown): boolean {
  const first = Array.isArray(result) ? result[0] : result
  return typeof (first as PromiseLike<unknown> | undefined)?.then === 'function'
}

function observe(results: unknown[], maxChars: number): string {
  // Most results are such, and need no walk.
  if (results.every(result => isPlainJson(result, maxChars))) return `\n${stringify(results)}`
  const [first] = results
  if (typeof first === 'function') return '{"isFunction":true}\n'
  const methods = methodsOf(first)
  if (methods.length === 0) return `\n${encodeAsTree(dataViewOf(results, maxChars))}`
  const head = `${stringify({ methods })}\n`
  try {
    return head + encodeAsTree(dataViewOf(results, maxChars))
  } catch {
    return head
  }
}

function isPlainJson(value: unknown, maxChars: number): boolean {
  if (typeof value === 'string') return value.length < maxChars
  return typeof value === 'boolean' || (Number.isFinite(value) && value !== 0)
}
