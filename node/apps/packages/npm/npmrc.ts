import type { Lockfile } from '../lockfile/lockfile.ts'

export interface NpmConfig {
  registry: string
  token?: string
  /** For `.npmrc`. */
  lines: string[]
  warnings: string[]
}

export function npmConfigOf(
  apiUrl: string,
  token: string | undefined,
  lockfile: Lockfile | undefined,
): NpmConfig {
  const registry = `${apiUrl}/npm/`
  // `always` would send git and URL dependencies here too, and otherwise npm takes a single host.
  const [replaced = 'never', ...left] = lockfile?.hasDirectUrls ? lockfile.hosts : ['always']
  const lines = [`registry=${registry}`, `replace-registry-host=${replaced}`]
  const warnings = left.map(
    host =>
      `npm will still ask ${host} itself: beside git or URL dependencies it can replace only one host.`,
  )
  if (!token) return { registry, lines, warnings }
  const tokenLine = `${registry.replace(/^http:/, '')}:_authToken=${token}`
  return { registry, token, lines: [...lines, tokenLine], warnings }
}
