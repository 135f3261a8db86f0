// A team name as the network offers it: the catalogue says what there is, and holders only where.
import type { PublicKey } from '../../../../crypto/keys.ts'
import { idOf } from '../warehouse/component.ts'
import type { Holding, Survey } from '../warehouse/holdings.ts'
import type { Copy, Hidden, NetworkView } from '../warehouse/network-view.ts'
import { checkManifest, replaces } from '../warehouse/receipt.ts'
import { type Entry, type Release, rivalsOf } from './entry.ts'
import { resolveTags } from './tags.ts'

interface Viewer {
  self: PublicKey
  nameOf(peer: PublicKey): string
  /** Why this peer offers nothing of the name that the other has added. */
  whyHidden(adder: PublicKey): Hidden['reason'] | undefined
}

export function teamViewOf(
  name: string,
  entry: Entry,
  { holdings, absent }: Survey,
  viewer: Viewer,
): NetworkView {
  const releases = [...entry.releases.values()].filter(
    ({ winner }) => !viewer.whyHidden(winner.receipt.adder),
  )
  const hidden = holdings.flatMap((holding): Hidden[] => {
    const reason = whyHidden(holding, entry.releases.get(holding.version), viewer)
    return reason ? [{ ...holding, reason }] : []
  })
  return {
    ...{ name, absent, hidden, standing: 'team' },
    versions: releases.map(release => ({
      ...{ name, version: release.version, deprecated: release.deprecated },
      copies: [copyOf(release, holdings, viewer)],
    })),
    tags: resolveTags(entry.tags, releases),
    withdrawn: [...entry.withdrawn].map(([version, by]) => ({ version, by: viewer.nameOf(by) })),
    notices: releases.flatMap(release => lossNotice(release, viewer) ?? []),
  }
}

/** For the author of a publication that lost. */
export function lossNotice(
  release: Release,
  viewer: Omit<Viewer, 'whyHidden'>,
): string | undefined {
  const lost = rivalsOf(release).find(({ receipt }) => receipt.adder === viewer.self)
  if (!lost) return undefined
  const id = idOf(lost.receipt)
  const winner = viewer.nameOf(release.winner.receipt.adder)
  return `${id} was also published by ${winner} while this peer was apart from it, and installs get those files. Publish this peer's under a new version; \`are get ${id} --integrity ${lost.receipt.integrity}\` fetches them, and \`are remove ${id}\` here deletes them.`
}

function whyHidden(
  holding: Holding,
  release: Release | undefined,
  viewer: Viewer,
): Hidden['reason'] | undefined {
  const reason = viewer.whyHidden((release?.winner.receipt ?? holding).adder)
  if (reason || !release) return reason ?? 'unpublished'
  const { winner, others } = release
  if (holding.integrity === winner.receipt.integrity) return undefined
  const wasPublished = others.some(({ receipt }) => receipt.integrity === holding.integrity)
  return wasPublished || replaces(winner.receipt, holding) ? 'replaced' : 'unpublished'
}

function copyOf({ winner, others }: Release, all: Holding[], viewer: Viewer): Copy {
  const { receipt, fact } = winner
  const { filesHash, integrity, sizeBytes, original, addedAt } = receipt
  const addedBy = viewer.nameOf(receipt.adder)
  const holdings = all
    .filter(holding => holding.integrity === integrity)
    .map(holding => ({ ...holding, ...receipt, addedBy }))
  const otherIntegrities = new Set(others.map(other => other.receipt.integrity))
  otherIntegrities.delete(integrity)
  return {
    ...{ filesHash, integrity, sizeBytes, original, addedBy, addedAt, holdings, receipt },
    manifest: checkManifest(receipt, fact.manifest),
    otherIntegrities: [...otherIntegrities],
    holders: holdings.map(({ holder }) => holder.name),
  }
}
