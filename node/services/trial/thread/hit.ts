// An export as a user would import and call it.
import { isBuiltin } from 'node:module'
import type { Example } from '../../../../agents/formats/example.ts'
import { isIdentifier, literalOf, quote } from '../../../../agents/formats/literal.ts'
import type { TrialHit } from '../../../../agents/sdk/trial.ts'
import type { PackageVersion } from '../../../../agents/sdk/warehouse.ts'
import type { Export } from './exports.ts'
import type { Image } from './image.ts'

const reserved = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new null
  package private protected public return static super switch this throw true try typeof var void
  while with yield undefined NaN Infinity console`.split(/\s+/),
)

export function pathIn(subpath: string, path: string): string {
  return subpath ? `${subpath}/${path}` : path
}

export function hitOf(
  { name, version, subpath, file }: PackageVersion & Pick<Image, 'subpath' | 'file'>,
  { path, keys: [first = '', ...rest] }: Export,
  example: Example | undefined,
  isAsync: boolean,
): TrialHit {
  const module = subpath ? `${name}/${subpath}` : name
  // A bare name such as `punycode` would import Node's own module.
  const from = isBuiltin(module) ? `${name}/${file}` : module
  const local = variableFor(first === 'default' ? module.replace(/^.*\//, '') : first)
  const renamed = `${isIdentifier(first) ? first : quote(first)} as ${local}`
  const binding = first === 'default' ? local : `{ ${local === first ? local : renamed} }`
  const members = rest.map(key => (isIdentifier(key) ? `.${key}` : `[${quote(key)}]`))
  const target = local + members.join('')
  return {
    name,
    version,
    export: pathIn(subpath, path),
    importLine: `import ${binding} from ${from.includes("'") ? quote(from) : `'${from}'`}`,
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
