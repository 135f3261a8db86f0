import { type FileHandle, open } from 'node:fs/promises'
import { AreError, messageOf } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { fromPeers, lackOf } from '../upstream/from-peers.ts'
import type { WantedTarball } from '../upstream/integrity.ts'
import { withScratchFile } from '../upstream/tarball-file.ts'
import { idOf } from '../warehouse/component.ts'
import { type Dependents, whoNeeds } from './dependents.ts'
import { mayAskUpstream } from './reading.ts'

/** Opens a verified tarball. Being open, it can be sent even if the cache drops it meanwhile. */
export async function openTarball(
  parts: PackagesParts,
  dependents: Dependents,
  wanted: WantedTarball,
  signal: AbortSignal,
): Promise<FileHandle> {
  const { warehouse, exchange } = parts
  let holdersFault: AreError | undefined
  const held = await fromPeers(parts, wanted, { signal }).catch(error => {
    if (!(error instanceof AreError && error.code === 'unreachable')) throw error
    holdersFault = error
  })
  if (held) {
    dependents.note(idOf(held), warehouse.manifestOf(held))
    return open(warehouse.tarballPath(held))
  }

  const view = await exchange.versions(wanted.name)
  const copies = view.versions.find(it => it.version === wanted.version)?.copies ?? []
  let ofUpstream = ''
  // Without a hash, the upstream's tarball could be other files than the peers' under that version.
  if (mayAskUpstream(parts, wanted.name) && (wanted.integrity || copies.length === 0)) {
    try {
      const heldFiles = copies.map(copy => copy.filesHash)
      const file = await fromUpstream(parts, wanted, heldFiles)
      if (file) return file
      ofUpstream = ' The upstream lacks it too.'
    } catch (error) {
      if (!(error instanceof AreError) || error.code === 'disk') throw error
      ofUpstream = ` ${messageOf(error)}`
    }
  }
  const needs = whoNeeds(dependents.of(wanted.name))
  const lack = lackOf(view, wanted) + parts.library.whoHad(wanted.name) + needs + ofUpstream
  const remedy = '`are add --lockfile package-lock.json` stocks all that a project needs.'
  throw holdersFault ?? new AreError('not-found', `${lack} ${remedy}`)
}

function fromUpstream(
  { upstream, warehouse, host }: PackagesParts,
  wanted: WantedTarball,
  heldFiles: string[],
): Promise<FileHandle | undefined> {
  return withScratchFile(host.scratch, async file => {
    const filesHash = await upstream.download(wanted, file)
    if (!filesHash) return undefined
    // One lockfile's wish must not start a conflict for everyone else.
    const isAlike = heldFiles.every(other => other === filesHash)
    if (isAlike) await warehouse.add([file], { cached: true })
    return open(file)
  })
}
