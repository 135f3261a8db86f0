import semver from 'semver'
import { type Manifest, oneLine, stringsIn } from './manifest.ts'

export interface Dependency {
  /** Of the package itself, also where the manifest gives it an alias. */
  name: string
  /** What the dependent imports it as, if that is another name. */
  alias?: string
  /** Or a tag. */
  range: string
  optional: boolean
  /** False for a Git repository, a URL or a path. */
  isFromRegistry: boolean
}

/** What npm installs with a package, on any platform. Bundled ones are in its tarball already. */
export function dependenciesOf(manifest: Manifest): Dependency[] {
  const peerNotes = Object(manifest.peerDependenciesMeta)
  const peers = specsIn(manifest.peerDependencies).filter(([name]) => !peerNotes[name]?.optional)
  const optional = new Map(specsIn(manifest.optionalDependencies))
  const specs = new Map([...peers, ...specsIn(manifest.dependencies), ...optional])
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies
  const inTarball =
    bundled === true ? Object.keys(Object(manifest.dependencies)) : stringsIn(bundled)
  for (const name of inTarball) specs.delete(name)
  return [...specs].map(([name, spec]) => ({
    ...targetOf(name, spec.trim()),
    optional: optional.has(name),
  }))
}

function targetOf(key: string, spec: string): Omit<Dependency, 'optional'> {
  const alias = /^npm:(@?[^@]+)@?(.*)$/.exec(spec)
  const range = (alias ? alias[2] : spec) || '*'
  const isRange = semver.validRange(range, { loose: true }) !== null && !/[:/]/.test(range)
  const isTag = /^\w[\w.-]*$/.test(range) && !/\.(tgz|tar|tar\.gz)$/.test(range)
  const name = oneLine(alias?.[1] ?? key, 214)
  return { name, ...(alias && { alias: key }), range, isFromRegistry: isRange || isTag }
}

function specsIn(field: unknown): [name: string, spec: string][] {
  // Old packages list names alone.
  if (Array.isArray(field)) return stringsIn(field).map(name => [name, '*'])
  const entries = typeof field === 'object' ? Object.entries(field ?? {}) : []
  return entries.filter(([, spec]) => typeof spec === 'string')
}
