import { type FileHandle, open, readFile } from 'node:fs/promises'
import { LRUCache } from 'lru-cache'
import { AreError } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { holdingsOf, lackOf } from '../upstream/from-peers.ts'
import type { WantedTarball } from '../upstream/integrity.ts'
import { addTarball, withScratchFile } from '../upstream/tarball-file.ts'
import { idOf } from '../warehouse/component.ts'
import type { Copy, NetworkView } from '../warehouse/exchange.ts'
import type { Holding } from '../warehouse/holdings.ts'
import { inspect } from '../warehouse/inspect.ts'
import { type Installer, installable } from '../warehouse/installable.ts'
import { withCause } from './answers.ts'
import { type Dependents, whoNeeds } from './dependents.ts'
import { registryLimits } from './limits.ts'
import { mayAskUpstream } from './reading.ts'

/** Being in memory or open, it can be sent even if the cache drops it meanwhile. */
export type Tarball = Buffer | FileHandle

export interface TarballRequest extends WantedTarball {
  installer: Installer
  dependents: Dependents
  /** Costs a little to make, and only a download needs it. */
  signal(): AbortSignal
}

/** The verified tarballs that installers get. */
export class Tarballs {
  /** By integrity. */
  private readonly recent = new LRUCache<string, Buffer>({
    maxSize: registryLimits.tarballCacheBytes,
    sizeCalculation: bytes => bytes.length,
  })

  constructor(private readonly parts: PackagesParts) {}

  async open(wanted: TarballRequest): Promise<Tarball> {
    const everything = await this.parts.exchange.versions(wanted.name)
    const view = installable(everything)
    let holdersFault: AreError | undefined
    try {
      const holdings = await holdingsOf(this.parts, view, wanted, wanted.installer)
      if (holdings.length > 0) return await this.fromPeers(holdings, wanted)
    } catch (error) {
      if (!(error instanceof AreError && error.code === 'unreachable')) throw error
      holdersFault = error
    }

    const copies = view.versions.find(it => it.version === wanted.version)?.copies ?? []
    const lack = this.lack(everything, wanted)
    // Without a hash, the upstream's tarball could be other files than the peers' under that version.
    const integrity = wanted.integrity ?? copies[0]?.integrity
    const asksUpstream = mayAskUpstream(this.parts, wanted.name)
    if (asksUpstream) {
      const file = await this.fromUpstream({ ...wanted, integrity }, copies).catch(error => {
        throw holdersFault ?? withCause(error, lack)
      })
      if (file) return file
    }
    if (holdersFault) throw holdersFault
    // The catalogue lists a version whoever is off, and a client tries a server's error again.
    if (copies[0]?.holdings.length === 0) throw new AreError('unreachable', lack)
    // Stocking brings back no withdrawn version, and publishes none.
    if (this.parts.catalogue.standingOf(wanted.name) === 'team')
      throw new AreError('not-found', lack)
    const ofUpstream = asksUpstream ? ' The upstream lacks it too.' : ''
    const remedy = '`are add --lockfile FILE` stocks all that a project needs.'
    throw new AreError('not-found', `${lack}${ofUpstream} ${remedy}`)
  }

  private async fromPeers(holdings: Holding[], wanted: TarballRequest): Promise<Tarball> {
    const { warehouse, exchange } = this.parts
    const best = holdings[0] as Holding
    wanted.dependents.note(idOf(best), best.manifest)
    const recent = this.recent.get(best.integrity)
    const own = recent && warehouse.tarball(best)
    if (own) {
      exchange.noteUse(own)
      return recent
    }
    const held = await exchange.keep(holdings, { signal: wanted.signal() })
    const file = warehouse.tarballPath(held)
    if (held.sizeBytes > registryLimits.cachedTarballBytes) return open(file)
    const bytes = await readFile(file)
    this.recent.set(held.integrity, bytes)
    return bytes
  }

  private fromUpstream(wanted: WantedTarball, copies: Copy[]): Promise<FileHandle | undefined> {
    const { upstream, warehouse, host } = this.parts
    const { name, version } = wanted
    return withScratchFile(host.scratch, async file => {
      const fetched = await upstream.download(wanted, file)
      if (!fetched) return undefined
      try {
        // One lockfile's wish must not start a conflict for everyone else.
        const contents =
          copies.length > 0 ? await inspect(file, { linksMayStray: true }) : undefined
        if (copies.every(copy => copy.filesHash === contents?.info.filesHash))
          await addTarball(warehouse, file, { cached: true }, { ...fetched, name, version })
      } catch (error) {
        // What a warehouse cannot keep, npm may still install.
        const isUnfit = error instanceof AreError && ['invalid', 'conflict'].includes(error.code)
        if (!isUnfit || !(fetched.isListed || wanted.integrity)) throw error
        host.log.warn(
          { package: idOf(wanted) },
          `A tarball is passed on from the upstream, and not kept. ${error.message}`,
        )
      }
      return open(file)
    })
  }

  private lack(view: NetworkView, wanted: TarballRequest): string {
    const { name, dependents } = wanted
    return lackOf(view, wanted) + this.parts.library.whoHad(name) + whoNeeds(dependents.of(name))
  }
}
