// The `index.d.ts` of a mined package, as far as the examples tell.
import type { Example } from '../../../../agents/formats/example.ts'
import { type Compiled, commentOf } from '../code/module-source.ts'

export function declarationsOf(compiled: Compiled, examples: Example[], request: string): string {
  const { functionName, parameters, isAsync } = compiled
  const typed = parameters.map((name, at) => `${name}: ${typeOf(examples.map(it => it.args[at]))}`)
  const result = typeOf(examples.map(example => example.result))
  const returned = isAsync ? `Promise<${result}>` : result
  return `${commentOf(request)}\nexport default function ${functionName}(${typed.join(', ')}): ${returned}\n`
}

/** A few examples cannot tell which fields an object always has. */
function typeOf(values: unknown[]): string {
  const types = new Set(values.filter(value => !Array.isArray(value)).map(plainTypeOf))
  const lists = values.filter(value => Array.isArray(value))
  if (lists.length > 0) {
    const item = typeOf(lists.flat())
    types.add(item.includes(' | ') ? `(${item})[]` : `${item}[]`)
  }
  return [...types].join(' | ') || 'unknown'
}

function plainTypeOf(value: unknown): string {
  if (value === null) return 'null'
  return typeof value === 'object' ? 'Record<string, unknown>' : typeof value
}
