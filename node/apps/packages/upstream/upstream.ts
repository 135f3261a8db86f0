import { randomUUID } from 'node:crypto'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { z } from 'zod'
import type { Log } from '../../../platform/log.ts'
import { release } from '../../../release.ts'
import { idOf } from '../warehouse/component.ts'
import { fits, integrityIn, type WantedTarball } from './integrity.ts'
import { upstreamLimits } from './limits.ts'
import { RemoteRegistry } from './remote-registry.ts'
import { atMost, identify, saveTarball } from './tarball-file.ts'
import { tarballPathOf } from './tarball-path.ts'

const optionalText = z.string().optional().catch(undefined)
const releaseSchema = z.looseObject({
  dist: z
    .object({ tarball: optionalText, integrity: optionalText, shasum: optionalText })
    .catch({}),
})
const packumentSchema = z.object({
  // An unpublished package has no versions.
  versions: z.record(z.string(), releaseSchema.optional().catch(undefined)).default({}),
  'dist-tags': z.record(z.string(), z.string()).catch({}),
  time: z.record(z.string(), z.unknown()).catch({}),
  readme: optionalText,
})

/** A registry's document of one name. */
export type UpstreamPackument = z.infer<typeof packumentSchema>

/** `install` asks for the short form that holds only what installing needs. */
export type Detail = 'install' | 'full'

const accepted: Record<Detail, string> = {
  install: 'application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8',
  full: 'application/json',
}

/** The registry beyond the network, if the settings name one. */
export class Upstream {
  /** By this a peer knows its own requests, should it be made its own upstream. */
  readonly userAgent = `are-agents/${release} (${randomUUID()})`
  private address = ''
  private remote: RemoteRegistry | undefined
  private readonly kept = new LRUCache<string, UpstreamPackument>({
    maxSize: upstreamLimits.keptBytes,
    ttl: upstreamLimits.keptMs,
  })
  private readonly asking = new Map<string, Promise<UpstreamPackument | undefined>>()
  private readonly downloads = pLimit(upstreamLimits.downloadsAtOnce)

  constructor(private readonly log: Log) {}

  get isSet(): boolean {
    return this.remote !== undefined
  }

  /** An empty address means none. */
  use(address: string): void {
    if (address === this.address) return
    this.remote?.close()
    this.kept.clear()
    this.asking.clear()
    this.address = address
    this.remote = address ? new RemoteRegistry(address, this.userAgent, this.log) : undefined
  }

  /** Resolves with undefined if there is no upstream, or if it has no such package. */
  async packument(name: string, detail: Detail): Promise<UpstreamPackument | undefined> {
    const { remote } = this
    if (!remote) return undefined
    const key = `${detail} ${name}`
    const known = this.kept.get(`full ${name}`) ?? this.kept.get(key) ?? this.asking.get(key)
    if (known) return known
    const asked = this.ask(remote, name, detail).finally(() => this.asking.delete(key))
    this.asking.set(key, asked)
    return asked
  }

  /** For a caller that can do without: it never fails, and waits only on a proven upstream. */
  async packumentIfHandy(name: string, detail: Detail): Promise<UpstreamPackument | undefined> {
    const pulse = this.remote?.pulse
    if (pulse?.state === 'unproven') await orNothing(pulse.proven, pulse.graceLeftMs)
    if (pulse?.state !== 'up') return undefined
    const asked = this.packument(name, detail).catch(() => undefined)
    return orNothing(asked, upstreamLimits.optionalMs)
  }

  /** Saves a checked tarball, and returns its files' hash, or undefined if there is none. */
  async download(wanted: WantedTarball, file: string): Promise<string | undefined> {
    const { remote } = this
    const dist = (await this.packument(wanted.name, 'install'))?.versions[wanted.version]?.dist
    if (!remote || !dist) return undefined
    // Only the host that the operator named is asked. Mirrors often list their source's addresses.
    const listed = URL.parse(dist.tarball ?? '')
    const usual = new URL(`./${tarballPathOf(wanted)}`, remote.url)
    const url = listed?.origin === usual.origin ? listed : usual
    const request = { accept: '*/*', timeoutMs: upstreamLimits.tarballMs }
    const save = (chunks: AsyncIterable<Uint8Array>): Promise<boolean> =>
      saveTarball(chunks, file).then(() => true)
    if (!(await this.downloads(() => remote.get(url, request, save)))) return undefined

    const promised = integrityIn(dist)
    if (promised && !(await fits(file, promised)))
      throw remote.fault(`sent a tarball of ${idOf(wanted)} that fails its own hash`)
    if (wanted.integrity && !(await fits(file, wanted.integrity)))
      throw remote.fault(`has another tarball of ${idOf(wanted)} than the lockfile names`)
    return identify(file, wanted)
  }

  private async ask(
    remote: RemoteRegistry,
    name: string,
    detail: Detail,
  ): Promise<UpstreamPackument | undefined> {
    const what = `The upstream's list of ${name}`
    const body = await remote.get(
      new URL(`./${name.replace('/', '%2f')}`, remote.url),
      { accept: accepted[detail], timeoutMs: upstreamLimits.packumentMs },
      chunks => text(atMost(upstreamLimits.packumentBytes, what, chunks)),
    )
    if (body === undefined) return undefined
    let packument: UpstreamPackument
    try {
      packument = packumentSchema.parse(JSON.parse(body))
    } catch {
      throw remote.fault(`does not answer for ${name} as an npm registry would`)
    }
    if (remote === this.remote) this.kept.set(`${detail} ${name}`, packument, { size: body.length })
    return packument
  }
}

async function orNothing<T>(work: Promise<T>, patienceMs: number): Promise<T | undefined> {
  const over = new AbortController()
  const late = sleep(patienceMs, undefined, { signal: over.signal })
  return Promise.race([work, late]).finally(() => over.abort())
}
