// The settings that make each client install from a peer.
import type { Lockfile } from '../lockfile/lockfile.ts'
import { withSlash } from './access.ts'
import type { Client } from './clients.ts'

export interface NpmConfig {
  registry: string
  token?: string
  /** Where the lines belong, in the project or the user's home. */
  file: string
  lines: string[]
  warnings: string[]
}

export interface Setup {
  apiUrl: string
  /** For a machine that reaches the registry by this address. */
  publicUrl?: string | undefined
  token: string | undefined
  lockfile?: Lockfile | undefined
}

type Lines = Pick<NpmConfig, 'file' | 'lines' | 'warnings'>

const writers: Record<Client, (registry: URL, setup: Setup) => Lines> = {
  npm: forNpm,
  pnpm: forNpmrcReader,
  bun: forNpmrcReader,
  yarn: forYarn,
  'yarn-classic': forYarnClassic,
}

export function npmConfigOf(client: Client, setup: Setup): NpmConfig {
  const { apiUrl, publicUrl, token } = setup
  const registry = new URL(withSlash(publicUrl || `${apiUrl}/npm`))
  return { registry: registry.href, ...(token && { token }), ...writers[client](registry, setup) }
}

function npmrc(
  registry: URL,
  token: string | undefined,
  ...more: string[]
): Omit<Lines, 'warnings'> {
  const login = token ? [`${withoutScheme(registry)}:_authToken=${token}`] : []
  return { file: '.npmrc', lines: [`registry=${registry.href}`, ...more, ...login] }
}

function forNpm(registry: URL, { token, lockfile }: Setup): Lines {
  // `always` would send git and URL dependencies here too, and otherwise npm takes a single host.
  const [replaced = 'never', ...left] = lockfile?.hasDirectUrls ? lockfile.hosts : ['always']
  const warnings = left.map(
    host =>
      `npm will still ask ${host} itself: beside git or URL dependencies it can replace only one host.`,
  )
  return { ...npmrc(registry, token, `replace-registry-host=${replaced}`), warnings }
}

function forNpmrcReader(registry: URL, { token, lockfile }: Setup): Lines {
  return { ...npmrc(registry, token), warnings: bypasses(registry, lockfile) }
}

function forYarn(registry: URL, { token, lockfile }: Setup): Lines {
  const quoted = (text: string): string => JSON.stringify(text.replace(/\/$/, ''))
  const lines = [`npmRegistryServer: ${quoted(registry.href)}`]
  if (registry.protocol === 'http:')
    lines.push(`unsafeHttpWhitelist: [${quoted(registry.hostname)}]`)
  // At the top level the token would go to other scopes' registries too.
  if (token) {
    const login = [`    npmAuthToken: ${quoted(token)}`, '    npmAlwaysAuth: true']
    lines.push('npmRegistries:', `  ${quoted(withoutScheme(registry))}:`, ...login)
  }
  return { file: '.yarnrc.yml', lines, warnings: bypasses(registry, lockfile) }
}

/** It follows its lockfile's addresses whatever the registry, so the peer must be its proxy too. */
function forYarnClassic(registry: URL, { apiUrl, token, lockfile }: Setup): Lines {
  const isDirect = registry.protocol === 'http:' && registry.port === new URL(apiUrl).port
  const warnings = bypasses(registry, lockfile)
  const needsProxy = !lockfile || (warnings.length > 0 && !lockfile.hasDirectUrls)
  if (!isDirect || !needsProxy) {
    if (!lockfile)
      warnings.push(`Yarn 1 asks the addresses in yarn.lock. Change them to ${registry.href}.`)
    return { ...npmrc(registry, token, ...(token ? ['always-auth=true'] : [])), warnings }
  }
  const proxy = `http://${token ? `are:${token}@` : ''}${registry.host}`
  const lines = [`registry "${registry.href}"`, `proxy "${proxy}"`, `https-proxy "${proxy}"`]
  // Its every request now ends at the peer, which has no certificate for other hosts' names.
  return { file: '.yarnrc', lines: [...lines, 'strict-ssl false'], warnings: [] }
}

function bypasses(registry: URL, lockfile: Lockfile | undefined): string[] {
  const hosts = lockfile?.hosts.filter(host => host !== registry.hostname) ?? []
  return hosts.map(
    host =>
      `The lockfile has addresses at ${host}, which this client asks itself. Change them to ${registry.href}.`,
  )
}

function withoutScheme({ host, pathname }: URL): string {
  return `//${host}${pathname}`
}
