import { AreError } from '../../../errors.ts'
import { type Manifest, oneLine } from './manifest.ts'
import type { Workspace } from './workspaces.ts'

const installedFields = ['dependencies', 'optionalDependencies', 'peerDependencies']

/**
 * No one outside a workspace can install a `workspace:` or `catalog:` dependency, so they become
 * ranges, as in `pnpm pack`. Returns undefined if the manifest has none.
 */
export async function withPlainRanges(
  manifest: Manifest,
  workspace: Workspace,
): Promise<Manifest | undefined> {
  let plain: Manifest | undefined
  for (const field of installedFields) {
    for (const [name, spec] of Object.entries(Object(manifest[field]))) {
      if (typeof spec !== 'string' || !/^(workspace|catalog):/.test(spec)) continue
      const range = await rangeOf(name, spec, workspace)
      if (typeof range !== 'string') throw unknownTo(workspace, name, spec)
      plain ??= structuredClone(manifest)
      Object.assign(plain[field] as object, { [name]: range })
    }
  }
  return plain
}

async function rangeOf(name: string, spec: string, workspace: Workspace): Promise<unknown> {
  const rest = spec.slice(spec.indexOf(':') + 1).trim()
  if (spec.startsWith('catalog:')) return workspace.catalogs[rest || 'default']?.[name]
  const [, alias, given = ''] = /^(?:(@?[^@]+)@)?(.*)$/s.exec(rest) ?? []
  const prefix = alias ? `npm:${alias}@` : ''
  const isExact = ['', '*'].includes(given) || given.includes('/')
  if (!isExact && given !== '^' && given !== '~') return prefix + given
  const version = (await workspace.versions()).get(alias ?? name)
  return typeof version === 'string' ? `${prefix}${isExact ? '' : given}${version}` : undefined
}

function unknownTo({ root }: Workspace, name: string, spec: string): AreError {
  const message = `It depends on ${oneLine(name)} as "${oneLine(spec)}", and the workspace in ${root} gives no version for that. Give it one, then add it again.`
  return new AreError('invalid', message)
}
