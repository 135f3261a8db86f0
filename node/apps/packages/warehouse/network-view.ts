// From what each peer holds to what the network holds. Nothing here does I/O.

import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import { bestTarballFirst, idOf } from './component.ts'
import type { Holding, Survey } from './holdings.ts'
import { type Manifest, oneLine } from './manifest.ts'
import { replaces } from './receipt.ts'
import { mergeTags } from './tags.ts'

/** One set of files under a version, however many tarballs and peers hold it. */
export interface Copy {
  filesHash: string
  /** Of the best tarball: an original beats a repack. */
  integrity: string
  otherIntegrities: string[]
  sizeBytes: number
  original: boolean
  holders: string[]
  /** The first peer to add these files. */
  addedBy: string
  addedAt: number
  /** As that peer added them. */
  sideRelease: boolean
  manifest: Manifest
  /** Best first. */
  holdings: Holding[]
}

export interface NetworkVersion extends PackageVersion {
  /** More than one is a conflict. */
  copies: [Copy, ...Copy[]]
}

export interface NetworkView {
  name: string
  /** Newest first. */
  versions: NetworkVersion[]
  /** With `latest`, if there is any version. */
  tags: Record<string, string>
  /** The members that did not answer. */
  absent: string[]
  /** Held somewhere, but offered to no one. */
  hidden: (Holding & { reason: 'reserved' | 'replaced' })[]
}

export function viewOf(
  name: string,
  { holdings, tags, absent }: Survey,
  isAllowed: (peer: string) => boolean,
): NetworkView {
  const hidden: NetworkView['hidden'] = []
  const versions: NetworkVersion[] = []
  for (const [version, held] of groupBy(holdings, holding => holding.version)) {
    const offered: Holding[] = []
    for (const holding of held) {
      if (!isAllowed(holding.addedBy)) hidden.push({ ...holding, reason: 'reserved' })
      else if (held.some(it => replaces(it, holding)))
        hidden.push({ ...holding, reason: 'replaced' })
      else offered.push(holding)
    }
    // The same files have the same manifest, unless an adder lies about one of the two.
    const alike = groupBy(offered, holding => holding.filesHash + holding.manifestHash)
    const [first, ...rivals] = [...alike.values()].map(copyOf).sort((a, b) => a.addedAt - b.addedAt)
    if (first) versions.push({ name, version, copies: [first, ...rivals] })
  }
  versions.sort((a, b) => semver.rcompare(a.version, b.version))
  const merged = mergeTags(
    tags.filter(tag => isAllowed(tag.setBy)),
    versions.map(({ version, copies: [first] }) => ({ ...first, version })),
  )
  return { name, versions, tags: merged, absent, hidden }
}

/** The version that npm would take for a tag or a range: `latest` if it fits, else the newest. */
export function chooseVersion(view: NetworkView, range = 'latest'): NetworkVersion {
  const { versions, tags } = view
  const wanted = ['', '*'].includes(range.trim()) ? 'latest' : range.trim()
  const isRange = semver.validRange(wanted, { loose: true }) !== null
  const tagged = Object.hasOwn(tags, wanted) ? tags[wanted] : undefined
  if (!isRange && !tagged && wanted !== 'latest' && versions.length > 0) {
    throw new AreError(
      'invalid',
      `${oneLine(wanted)} is not a version or a range, such as 1.2.3 or ^1.2, or a tag of ${view.name}: ${Object.keys(tags).join(', ')}.`,
    )
  }
  const fitting = versions.filter(({ version }) =>
    isRange ? semver.satisfies(version, wanted, { loose: true }) : version === tagged,
  )
  const chosen = fitting.find(({ version }) => version === tags.latest) ?? fitting[0]
  if (chosen) return chosen
  throw notFound(view, wanted)
}

/** Throws rather than picking one side of a conflict. */
export function soleCopy(held: NetworkVersion): Copy {
  if (held.copies.length === 1) return held.copies[0]
  const sides = held.copies.map(it => `added by ${it.addedBy}, held by ${it.holders.join(', ')}`)
  throw new AreError(
    'conflict',
    `Peers hold different files as ${idOf(held)} (${sides.join('; ')}). Remove the wrong ones with \`are remove\`, reserve the name with \`are reserve\`, or choose with \`are get --from PEER\`.`,
  )
}

export function notFound({ name, versions, absent, hidden }: NetworkView, range: string): AreError {
  const held = versions.map(({ version }) => version)
  const reserved = hidden.filter(({ reason }) => reason === 'reserved')
  const strays = [...new Set(reserved.map(it => `${it.version} added by ${it.addedBy}`))]
  const sentences = [
    held.length > 0
      ? `No peer has a version of ${name} that fits ${oneLine(range)}. They have ${held.join(', ')}.`
      : `No peer has ${name}${range === 'latest' ? '' : `@${oneLine(range)}`}. \`are search\` finds packages by words, and \`are add\` adds one.`,
    strays.length > 0 &&
      `The name is reserved, which hides ${strays.join(', ')}: see \`are reserve\`.`,
    absent.length > 0 && `Not reachable: ${absent.join(', ')}.`,
  ]
  return new AreError('not-found', sentences.filter(Boolean).join(' '))
}

function copyOf(alike: Holding[]): Copy {
  const holdings = alike.toSorted(bestTarballFirst)
  const { filesHash, integrity, sizeBytes, original, manifest } = holdings[0] as Holding
  const first = alike.reduce((a, b) => (b.addedAt < a.addedAt ? b : a))
  const { addedBy, addedAt, sideRelease = false } = first
  return {
    ...{ filesHash, integrity, sizeBytes, original, manifest, addedBy, addedAt, holdings },
    sideRelease,
    otherIntegrities: [...new Set(holdings.map(holding => holding.integrity))].slice(1),
    holders: [...new Set(alike.map(({ holder }) => holder.name))],
  }
}
