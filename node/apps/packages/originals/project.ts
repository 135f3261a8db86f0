import type { Format } from '../lockfile/formats.ts'
import type { Locked } from '../lockfile/lockfile.ts'
import { type Environment, type NpmSettings, readNpmSettings } from '../upstream/npm-settings.ts'
import { RegistryReader } from '../upstream/registry-reader.ts'
import { RemoteRegistry } from '../upstream/remote-registry.ts'
import { registryAt } from '../upstream/tarball-path.ts'
import { NpmCache } from './npm-cache.ts'
import { YarnCache } from './yarn-cache.ts'

export interface ProjectOptions {
  /** The user's, from which npm and the other clients take settings. */
  env?: Environment | undefined
  npmCache?: string | undefined
}

/** A registry, and where in it a lockfile found the tarball. */
export interface Place {
  registry: string
  address?: URL
}

const publicHosts = ['registry.npmjs.org', 'registry.yarnpkg.com']

export function isPublic({ registry }: Place): boolean {
  return publicHosts.includes(new URL(registry).hostname)
}

/** The caches and registries that a project's own client would use. It lasts for one `add`. */
export class Project {
  private readonly readers = new Map<string, Promise<RegistryReader>>()

  private constructor(
    private readonly settings: NpmSettings,
    readonly npmCache: NpmCache,
    readonly yarnCache: YarnCache,
  ) {}

  static async open(
    folder: string,
    format: Format | undefined,
    { env = process.env, npmCache }: ProjectOptions,
  ): Promise<Project> {
    const { clientRegistries } = await import('./client-settings.ts')
    const settings = await readNpmSettings(folder, env)
    for (const { registries, credentials } of await clientRegistries(format, folder, env)) {
      Object.assign(settings.registries, registries)
      Object.assign(settings.credentials, credentials)
    }
    return new Project(settings, new NpmCache(npmCache ?? settings.cache), new YarnCache(env))
  }

  get isOffline(): boolean {
    return this.settings.isOffline
  }

  /** Where the project's client would look, in that order. */
  placesOf({ name, resolved }: Pick<Locked, 'name' | 'resolved'>): Place[] {
    const { registries } = this.settings
    const chosen = registries[name.split('/', 1).join()] ?? registries.default ?? ''
    const isUsable = /^https?:/.test(chosen) && URL.canParse(chosen)
    const configured = isUsable ? [{ registry: chosen.replace(/\/*$/, '/') }] : []
    if (!resolved) return configured
    const address = new URL(resolved)
    const recorded = { registry: registryAt(address, name) ?? `${address.origin}/`, address }
    const others = configured.filter(({ registry }) => registry !== recorded.registry)
    // To npm the public registry's address means the configured one. A private name stays private.
    return isPublic(recorded)
      ? [...others, recorded]
      : [recorded, ...others.filter(place => !isPublic(place))]
  }

  /** Rejects at once for a registry that has been found to be out of reach. */
  readerOf({ registry }: Place): Promise<RegistryReader> {
    const reader = this.readers.get(registry) ?? this.connect(registry)
    this.readers.set(registry, reader)
    return reader
  }

  private async connect(registry: string): Promise<RegistryReader> {
    const { network, credentials } = this.settings
    const fetchOptions = async (): Promise<object> => ({ ...network, ...credentials })
    const remote = new RemoteRegistry(registry, { title: 'The registry', fetchOptions })
    await remote.reach()
    return new RegistryReader(remote)
  }
}
