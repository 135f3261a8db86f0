// The `index.d.ts` of a mined package, as far as the examples tell.
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { type Compiled, commentOf } from '../code/module-source.ts'

/** A value whose type is an interface is no `Record`, so a parameter must not ask for one. */
const takenObject = 'object'
const givenObject = 'Record<string, unknown>'

export function declarationsOf(compiled: Compiled, examples: Example[], request: string): string {
  const { functionName, parameters, isAsync } = compiled
  const typed = parameters.map(
    (name, at) =>
      `${name}: ${typeOf(
        examples.map(it => it.args[at]),
        takenObject,
      )}`,
  )
  const result = typeOf(
    examples.map(example => example.result),
    givenObject,
  )
  const returned = isAsync ? `Promise<${result}>` : result
  return `${commentOf(request)}\nexport default function ${functionName}(${typed.join(', ')}): ${returned}\n`
}

/** A few examples cannot tell which fields an object always has. */
function typeOf(values: unknown[], objectType: string): string {
  const plain = values.filter(value => !Array.isArray(value))
  const types = new Set(plain.map(value => plainTypeOf(value, objectType)))
  const lists = values.filter(value => Array.isArray(value))
  if (lists.length > 0) {
    const item = typeOf(lists.flat(), objectType)
    types.add(item.includes(' | ') ? `(${item})[]` : `${item}[]`)
  }
  return [...types].join(' | ') || 'unknown'
}

function plainTypeOf(value: unknown, objectType: string): string {
  if (value === null) return 'null'
  return typeof value === 'object' ? objectType : typeof value
}
