// The registries that Yarn and pnpm are given outside .npmrc.
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import type { Format } from '../lockfile/formats.ts'
import type { Environment, NpmSettings } from '../upstream/npm-settings.ts'

type Registries = Pick<NpmSettings, 'registries' | 'credentials'>

const text = z.string().optional().catch(undefined)
const yarnServer = z.object({ npmRegistryServer: text, npmAuthToken: text })
const yarnServers = z.record(z.string(), yarnServer.catch({})).catch({})
const yarnSchema = yarnServer.extend({ npmScopes: yarnServers, npmRegistries: yarnServers })
const pnpmSchema = z.object({
  registry: text,
  registries: z.record(z.string(), z.unknown()).catch({}),
})

/** They win over npm's settings. The weakest come first. */
export async function clientRegistries(
  format: Format | undefined,
  folder: string,
  env: Environment,
): Promise<Registries[]> {
  if (format === 'pnpm') {
    const files = ['pnpm-workspace.yaml', 'node_modules/.modules.yaml']
    const documents = await Promise.all(files.map(file => yamlAt(join(folder, file), env)))
    return [...documents, { registry: env.pnpm_config_registry }].map(ofPnpm)
  }
  if (format !== 'yarn') return []
  const files = [env.HOME ?? homedir(), folder].map(it => join(it, '.yarnrc.yml'))
  const documents = await Promise.all(files.map(file => yamlAt(file, env)))
  const { YARN_NPM_REGISTRY_SERVER: npmRegistryServer, YARN_NPM_AUTH_TOKEN: npmAuthToken } = env
  return [...documents, { npmRegistryServer, npmAuthToken }].map(ofYarn)
}

function ofPnpm(document: object): Registries {
  const { registry, registries } = pnpmSchema.parse(document)
  const named = Object.entries({ default: registry, ...registries })
  const usable = named.flatMap(([scope, url]) => (typeof url === 'string' ? [[scope, url]] : []))
  return { registries: Object.fromEntries(usable), credentials: {} }
}

function ofYarn(document: object): Registries {
  const { npmScopes, npmRegistries, ...main } = yarnSchema.parse(document)
  const found: Registries = { registries: {}, credentials: {} }
  const addToken = (url: string, token: string | undefined): void => {
    if (token) found.credentials[`${url.replace(/^https?:|\/+$/g, '')}/:_authToken`] = token
  }
  const scoped = Object.entries(npmScopes).map(([scope, server]) => [`@${scope}`, server] as const)
  for (const [scope, { npmRegistryServer, npmAuthToken }] of [
    ['default', main] as const,
    ...scoped,
  ]) {
    if (!npmRegistryServer) continue
    found.registries[scope] = npmRegistryServer
    addToken(npmRegistryServer, npmAuthToken)
  }
  for (const [url, { npmAuthToken }] of Object.entries(npmRegistries)) addToken(url, npmAuthToken)
  return found
}

/** A file that cannot be read names no registry. Its own client will say why. */
async function yamlAt(file: string, env: Environment): Promise<object> {
  const expand = (_key: unknown, value: unknown): unknown =>
    typeof value === 'string'
      ? value.replace(
          /\$\{(\w+)(?::?-([^}]*))?\}/g,
          (_, name, fallback = '') => env[name] || fallback,
        )
      : value
  return readFile(file, 'utf8')
    .then(source => ({ ...Object(parse(source, expand)) }))
    .catch(() => ({}))
}
