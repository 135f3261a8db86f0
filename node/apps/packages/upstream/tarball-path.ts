import { unescape as percentDecoded } from 'node:querystring'
import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'

export function packumentPathOf(name: string): string {
  return name.replace('/', '%2f')
}

/** The registry that a tarball's address lies in, if that has the usual form. */
export function registryAt(address: URL, name: string): string | undefined {
  const path = percentDecoded(address.pathname)
  const end = path.lastIndexOf(`/${name}/-/`)
  return end < 0 ? undefined : new URL(path.slice(0, end + 1), address).href
}

/** Where a registry keeps a tarball, below its own address. */
export function tarballPathOf({ name, version }: PackageVersion): string {
  return `${name}/-/${name.replace(/^@.*\//, '')}-${version}.tgz`
}

/**
 * The package that a registry's tarball path names, whatever prefix the path has. Artifactory and
 * GitLab repeat the scope in the file's name, and GitHub Packages has a form of its own.
 */
export function packageAt(path: string): PackageVersion | undefined {
  const steps = percentDecoded(path).split('/')
  const [download, owner, title, release] = steps.slice(-5)
  if (download === 'download' && owner?.startsWith('@') && semver.valid(release))
    return versioned(`${owner}/${title}`, release)

  const dash = steps.lastIndexOf('-')
  const [scope, base, file] = [steps[dash - 2], steps[dash - 1], steps.at(-1)]
  if (!base || !file?.startsWith(`${base}-`) || !file.endsWith('.tgz')) return undefined
  const name = scope?.startsWith('@') ? `${scope}/${base}` : base
  return versioned(name, file.slice(base.length + 1, -'.tgz'.length))
}

function versioned(name: string, text = ''): PackageVersion | undefined {
  const version = semver.clean(text, { loose: true })
  return version ? { name, version } : undefined
}
