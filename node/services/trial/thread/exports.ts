// What a package exports, as a user would name, import and call it.
import { z } from 'zod'
import type { Example } from '../../../../agents/formats/example.ts'
import { isIdentifier, literalOf, quote } from '../../../../agents/formats/literal.ts'
import type { TrialHit } from '../../../../agents/sdk/trial.ts'
import type { PackageVersion } from '../../../../agents/sdk/warehouse.ts'

export interface Export {
  /** Such as `default`, `chunk` or `rgb.hex`. */
  path: string
  /** From the module's namespace. */
  keys: string[]
  /** The same for every name of one function. Absent for other values. */
  functionId?: number | undefined
}

const surveySchema = z.object({
  found: z.array(
    z.object({ keys: z.array(z.string()).min(1).max(4), functionId: z.int().optional() }),
  ),
  complete: z.boolean(),
})

/** A key that can be shown on a terminal, and told apart in a path. */
const showable = /^[^\p{C}\p{Z}.]{1,80}$/u

const reserved = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new null
  package private protected public return static super switch this throw true try typeof var void
  while with yield undefined NaN Infinity console`.split(/\s+/),
)

/** Reads the guest's survey, which a package may have tampered with. */
export function exportsIn(surveyJson: string): { exports: Export[]; complete: boolean } {
  const { found, complete } = surveySchema.parse(JSON.parse(surveyJson))
  const byPath = new Map<string, Export>()
  for (const { keys, functionId } of found) {
    if (!keys.every(key => showable.test(key))) continue
    // Members of the default export go by their own names, unless those are taken.
    const full = keys.join('.')
    const short = full.replace(/^default\./, '')
    const holder = byPath.get(short)
    if (holder && holder.functionId === functionId) continue
    // Compiled from an ES module: the default export is a field of `module.exports`.
    const isUnwrapped = short === 'default' && holder?.functionId === undefined
    const path = holder && !isUnwrapped ? full : short
    byPath.set(path, { path, keys, functionId })
  }
  return { exports: [...byPath.values()], complete }
}

export function isNamed({ path }: Export, name: string): boolean {
  return path === name || (name !== 'default' && path.endsWith(`.${name}`))
}

export function hitOf(
  { name, version }: PackageVersion,
  { path, keys: [first = '', ...rest] }: Export,
  example: Example | undefined,
  isAsync: boolean,
): TrialHit {
  const local = variableFor(first === 'default' ? name.replace(/^@.*\//, '') : first)
  const renamed = `${isIdentifier(first) ? first : quote(first)} as ${local}`
  const binding = first === 'default' ? local : `{ ${local === first ? local : renamed} }`
  const target =
    local + rest.map(key => (isIdentifier(key) ? `.${key}` : `[${quote(key)}]`)).join('')
  return {
    name,
    version,
    export: path,
    importLine: `import ${binding} from ${name.includes("'") ? quote(name) : `'${name}'`}`,
    call: example ? `${isAsync ? 'await ' : ''}${target}(${argumentsOf(example)})` : target,
  }
}

export function argumentsOf({ args }: Example): string {
  return args.map(arg => literalOf(arg)).join(', ')
}

function variableFor(name: string): string {
  const camel = name.replace(/[^\p{ID_Continue}$]+(.?)/gu, (_, next: string) => next.toUpperCase())
  return isIdentifier(camel) && !reserved.has(camel) ? camel : `_${camel}`
}
