import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { AreError } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { release } from '../../../release.ts'
import type { WantedTarball } from './integrity.ts'
import { upstreamLimits } from './limits.ts'
import { type Environment, readNpmSettings } from './npm-settings.ts'
import { type Fetched, RegistryReader } from './registry-reader.ts'
import type { RemotePackument } from './remote-packument.ts'
import { atMost } from './tarball-file.ts'
import { WatchedRegistry } from './watched-registry.ts'

/** With neither, the upstream has no such package, or there is no upstream. */
export interface HandyAnswer {
  packument?: RemotePackument | undefined
  /** Why its versions are not known. */
  fault?: AreError
}

/** The registry beyond the network, if the settings name one. */
export class Upstream {
  /** By this a peer knows its own requests, should it be made its own upstream. */
  readonly userAgent = `are-agents/${release} (${randomUUID()})`
  private address = ''
  private current: { remote: WatchedRegistry; reader: RegistryReader } | undefined

  constructor(
    private readonly log: Log,
    private readonly env: Environment = process.env,
  ) {}

  get isSet(): boolean {
    return this.current !== undefined
  }

  get url(): URL | undefined {
    return this.current?.remote.url
  }

  /** An empty address means none. */
  use(address: string): void {
    if (address === this.address) return
    this.current?.remote.close()
    this.address = address
    this.current = address ? this.connect(address) : undefined
  }

  /** Resolves with undefined if there is no upstream, or if it has no such package. */
  async packument(name: string): Promise<RemotePackument | undefined> {
    return this.current?.reader.packument(name)
  }

  /** For a caller that can do without: it waits only on a proven upstream, and not for long. */
  async packumentIfHandy(name: string): Promise<HandyAnswer> {
    if (!this.current) return {}
    const { remote, reader } = this.current
    const { pulse } = remote
    if (pulse.state === 'unproven') await orNothing(pulse.proven, await pulse.graceLeftMs())
    if (pulse.state !== 'up') return { fault: remote.fault('is down') }
    const asked = reader.packument(name).then(
      packument => ({ packument }),
      error => (error instanceof AreError ? { fault: error } : Promise.reject(error)),
    )
    const answer = reader.has(name)
      ? await asked
      : await orNothing(asked, upstreamLimits.optionalMs)
    return answer ?? { fault: remote.fault('is slow to answer') }
  }

  /** Saves a tarball that fits its hashes. Resolves with undefined if there is none. */
  async download(wanted: WantedTarball, file: string): Promise<Fetched | undefined> {
    return this.current?.reader.download(wanted, file)
  }

  /** Resolves with undefined if it has no such route. */
  async post(path: string, body: object): Promise<unknown> {
    const remote = this.current?.remote
    const request = { accept: 'application/json', timeoutMs: upstreamLimits.packumentMs, body }
    return remote?.request(new URL(path, remote.url), request, chunks =>
      json(atMost(upstreamLimits.auditBytes, "The upstream's answer", chunks)),
    )
  }

  private connect(address: string): NonNullable<Upstream['current']> {
    const { userAgent, log } = this
    // Not the user's tokens: what they open would be cached as public, for guests too.
    const options = readNpmSettings(homedir(), this.env).then(
      ({ network }) => ({ ...network, userAgent }),
      error => {
        log.warn({}, `The upstream is asked without npm's settings. ${error.message}`)
        return { userAgent }
      },
    )
    const remote: WatchedRegistry = new WatchedRegistry(
      address,
      { title: 'The upstream', fetchOptions: () => options },
      isUp => log.info({ upstream: remote.url.href }, `The upstream is ${isUp ? 'up' : 'down'}`),
    )
    return { remote, reader: new RegistryReader(remote) }
  }
}

async function orNothing<T>(work: Promise<T>, patienceMs: number): Promise<T | undefined> {
  const over = new AbortController()
  const late = sleep(patienceMs, undefined, { signal: over.signal })
  return Promise.race([work, late]).finally(() => over.abort())
}
