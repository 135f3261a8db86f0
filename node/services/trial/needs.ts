// What `npm install` would put beside a package.
import type { Manifest } from '../warehouse/manifest.ts'
import { stringsIn } from '../warehouse/manifest.ts'

export interface Need {
  /** As the package imports it. */
  alias: string
  name: string
  /** Or a tag. */
  range: string
  isOptional: boolean
}

export function needsOf(manifest: Manifest): Need[] {
  const optional = Object(manifest.optionalDependencies)
  const peers = Object.entries(Object(manifest.peerDependencies)).filter(
    ([name]) => !Object(manifest.peerDependenciesMeta)[name]?.optional,
  )
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies
  const declared = {
    ...Object.fromEntries(peers),
    ...(bundled === true ? {} : Object(manifest.dependencies)),
    ...optional,
  }
  const inTarball = new Set(stringsIn(bundled))
  return Object.entries(declared)
    .filter(([alias]) => !inTarball.has(alias))
    .map(([alias, spec]) => ({
      alias,
      ...targetOf(alias, typeof spec === 'string' ? spec.trim() : ''),
      isOptional: Object.hasOwn(optional, alias),
    }))
}

function targetOf(alias: string, spec: string): Pick<Need, 'name' | 'range'> {
  const [, name, range] = /^npm:(@?[^@]+)@?(.*)$/.exec(spec) ?? []
  if (name) return { name, range: range || '*' }
  // A sibling in a workspace, which was added under its own name.
  const ofSibling = spec.replace(/^(?:workspace:(?:[~^]$)?|(?:file|link):.*)/, '')
  return { name: alias, range: ofSibling || '*' }
}
