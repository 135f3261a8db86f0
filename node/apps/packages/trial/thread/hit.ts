// An export as a user would import and call it.
import type { TrialHit } from '../../../../../agents/apps/packages/sdk/trial.ts'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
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
  callOf: (target: string) => string,
): TrialHit {
  const usual = localNameOf(specifierOf(name, subpath), first)
  // An export named `Map` would hide the one that an argument means.
  const hidesGlobal = /^[A-Z]/.test(usual) && usual in globalThis
  const local = hidesGlobal && callOf('').includes(usual) ? `_${usual}` : usual
  const from = specifierOf(name, importedSubpath(name, { subpath, file }))
  const target = local + rest.map(memberOf).join('')
  return {
    name,
    version,
    export: pathIn(subpath, path),
    importLine: importLineOf(from, new Map([[first, local]])),
    call: callOf(target),
  }
}
