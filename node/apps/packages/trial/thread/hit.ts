// An export as a user would import and call it.
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import type { TrialHit } from '../../../../../agents/apps/packages/sdk/trial.ts'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { argumentsOf } from '../../../../../agents/formats/literal.ts'
import {
  importedSubpath,
  importLineOf,
  localNameOf,
  memberOf,
  specifierOf,
} from '../import-line.ts'
import type { Export } from './exports.ts'
import type { Image } from './image.ts'

export function pathIn(subpath: string, path: string): string {
  return subpath ? `${subpath}/${path}` : path
}

export function hitOf(
  { name, version, subpath, file }: PackageVersion & Pick<Image, 'subpath' | 'file'>,
  { path, keys: [first = '', ...rest] }: Export,
  example: Example | undefined,
  isAsync: boolean,
): TrialHit {
  const local = localNameOf(specifierOf(name, subpath), first)
  const from = specifierOf(name, importedSubpath(name, { subpath, file }))
  const target = local + rest.map(memberOf).join('')
  return {
    name,
    version,
    export: pathIn(subpath, path),
    importLine: importLineOf(from, new Map([[first, local]])),
    call: example ? `${isAsync ? 'await ' : ''}${target}(${argumentsOf(example.args)})` : target,
  }
}
