// The user's settings of npm, read as npm reads them.
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { AreError, messageOf } from '../../../errors.ts'

export type Environment = Record<string, string | undefined>

export interface NpmSettings {
  cache: string
  isOffline: boolean
  /** By `@scope`, and under `default`. */
  registries: Record<string, string>
  /** Proxies and certificates, as options of npm-registry-fetch. */
  network: object
  /** Likewise, keyed by the addresses that they are for. */
  credentials: Record<string, unknown>
}

export async function readNpmSettings(folder: string, env: Environment): Promise<NpmSettings> {
  const [{ default: Config }, { default: definitions }] = await Promise.all([
    import('@npmcli/config'),
    import('@npmcli/config/lib/definitions/index.js'),
  ])
  const npmPath = join(dirname(process.execPath), '../lib/node_modules/npm')
  // It writes into the environment that it is given.
  const config = new Config({ ...definitions, npmPath, cwd: folder, argv: [], env: { ...env } })
  try {
    await config.load()
    const all = Object.entries(Object.assign({}, ...config.list.toReversed()))
    const scopes = all.filter(([key]) => /^@.+:registry$/.test(key))
    const cafile = config.get('cafile')
    return {
      cache: String(config.get('cache')),
      isOffline: config.get('offline') === true,
      registries: {
        default: String(config.get('registry')),
        ...Object.fromEntries(scopes.map(([key, url]) => [key.split(':')[0], String(url)])),
      },
      network: {
        proxy: config.get('https-proxy') || config.get('proxy') || undefined,
        noProxy: [config.get('noproxy')].flat().join(',') || undefined,
        strictSSL: config.get('strict-ssl'),
        ca: cafile ? await readFile(String(cafile), 'utf8') : (config.get('ca') ?? undefined),
      },
      credentials: Object.fromEntries(all.filter(([key]) => key.startsWith('//'))),
    }
  } catch (error) {
    const message = `npm's settings cannot be read (${messageOf(error)}). \`npm config list\` shows them.`
    throw new AreError('invalid', message)
  }
}
