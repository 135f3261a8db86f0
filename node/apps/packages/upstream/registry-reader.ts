import { text } from 'node:stream/consumers'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { idOf } from '../warehouse/component.ts'
import type { Publication } from '../warehouse/listing.ts'
import { fits, type WantedTarball } from './integrity.ts'
import { upstreamLimits } from './limits.ts'
import {
  integrityListed,
  parsePackument,
  publicationIn,
  type RemotePackument,
} from './remote-packument.ts'
import { RegistryFault, type RemoteRegistry } from './remote-registry.ts'
import { atMost, saveTarball } from './tarball-file.ts'
import { packumentPathOf, tarballPathOf } from './tarball-path.ts'

/** A tarball that has been saved. */
export interface Fetched {
  publication: Publication
  /** The registry lists these very bytes as that version, whatever they hold. */
  isListed: boolean
}

/** Packuments and checked tarballs from one registry. */
export class RegistryReader {
  private readonly kept = new LRUCache<string, RemotePackument>({
    maxSize: upstreamLimits.keptBytes,
    ttl: upstreamLimits.keptMs,
  })
  private readonly asking = new Map<string, Promise<RemotePackument | undefined>>()
  private readonly downloads = pLimit(upstreamLimits.downloadsAtOnce)

  constructor(readonly remote: RemoteRegistry) {}

  /** Whether `packument` would answer from memory. */
  has(name: string): boolean {
    return this.kept.has(name)
  }

  /** Resolves with undefined if it has no such package. */
  async packument(name: string): Promise<RemotePackument | undefined> {
    const known = this.kept.get(name) ?? this.asking.get(name)
    if (known) return known
    const asked = this.ask(name).finally(() => this.asking.delete(name))
    this.asking.set(name, asked)
    return asked
  }

  /** `address` is where a lockfile found it. Resolves with undefined if it has no such tarball. */
  async download(wanted: WantedTarball, file: string, address?: URL): Promise<Fetched | undefined> {
    const { remote } = this
    const { name, version } = wanted
    const packument = await this.packument(name).catch(error => {
      // An address and a hash are enough, and some hosts serve nothing but tarballs.
      const isAnswer = error instanceof RegistryFault && error.status !== undefined
      if (!(address && wanted.integrity && isAnswer)) throw error
    })
    const dist = packument?.versions[version]?.dist
    if (!dist && !address) return undefined
    // Only this registry's host is asked. Mirrors often list their source's addresses.
    const listed = address ?? URL.parse(dist?.tarball ?? '')
    const usual = new URL(`./${tarballPathOf(wanted)}`, remote.url)
    const url = listed?.origin === usual.origin ? listed : usual
    const request = { accept: '*/*', timeoutMs: upstreamLimits.tarballMs }
    const save = (chunks: AsyncIterable<Uint8Array>): Promise<boolean> =>
      saveTarball(chunks, file).then(() => true)
    if (!(await this.downloads(() => remote.request(url, request, save)))) return undefined

    const promised = packument && integrityListed(packument, version)
    if (promised && !(await fits(file, promised)))
      throw remote.fault(`sent a tarball of ${idOf(wanted)} that fails its own hash`)
    if (wanted.integrity && !(await fits(file, wanted.integrity)))
      throw remote.fault(`has another tarball of ${idOf(wanted)} than the lockfile names`, 404)
    return {
      publication: packument ? publicationIn(packument, version) : {},
      isListed: Boolean(promised),
    }
  }

  /** Always in full, since the short form has no dates. */
  private async ask(name: string): Promise<RemotePackument | undefined> {
    const { remote } = this
    const body = await remote.request(
      new URL(`./${packumentPathOf(name)}`, remote.url),
      { accept: 'application/json', timeoutMs: upstreamLimits.packumentMs },
      chunks => text(atMost(upstreamLimits.packumentBytes, `The list of ${name}`, chunks)),
    )
    if (body === undefined) return undefined
    const packument = parsePackument(body)
    if (!packument) throw remote.fault(`does not answer for ${name} as an npm registry would`, 200)
    // One that would not fit is the very one that is dear to ask for again.
    this.kept.set(name, packument, { size: Math.min(body.length, upstreamLimits.keptBytes / 2) })
    return packument
  }
}
