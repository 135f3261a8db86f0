// From what each peer holds to what the network holds. Nothing here does I/O.

import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import type { Standing } from '../catalogue/entry.ts'
import { bestTarballFirst, idOf } from './component.ts'
import type { Holding, Survey } from './holdings.ts'
import { type Manifest, oneLine } from './manifest.ts'
import { givesWay, type Receipt, replaces } from './receipt.ts'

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
  manifest: Manifest
  /** Of the best tarball. */
  receipt: Receipt
  /** Best first. A version of the team is listed even if there is none. */
  holdings: Holding[]
}

export interface NetworkVersion extends PackageVersion {
  /** More than one is a conflict. */
  copies: [Copy, ...Copy[]]
  deprecated?: string | undefined
}

/** Only a `replaced` one is given to whoever names its hash. */
export interface Hidden extends Holding {
  reason: 'reserved' | 'replaced' | 'guest' | 'unpublished'
}

export interface NetworkView {
  name: string
  standing: Standing
  /** Newest first. */
  versions: NetworkVersion[]
  /** With `latest`, if there is any version. */
  tags: Record<string, string>
  /** The members that are off, or did not answer. */
  absent: string[]
  /** Held somewhere, but offered to no one. */
  hidden: Hidden[]
  withdrawn: { version: string; by: string }[]
  /** What this peer's user should hear of the name. */
  notices: string[]
}

/** Of a name that is not the team's. */
export function viewOf(
  name: string,
  { holdings, absent }: Survey,
  whyHidden: (holding: Holding) => Hidden['reason'] | undefined,
): NetworkView {
  const hidden: NetworkView['hidden'] = []
  const versions: NetworkVersion[] = []
  for (const [version, held] of groupBy(holdings, holding => holding.version)) {
    const offered: Holding[] = []
    for (const holding of held) {
      const reason = whyHidden(holding)
      if (reason) hidden.push({ ...holding, reason })
      else if (held.some(it => replaces(it, holding)))
        hidden.push({ ...holding, reason: 'replaced' })
      else offered.push(holding)
    }
    const yielding = offered.filter(holding => offered.some(it => givesWay(holding, it)))
    for (const holding of yielding) hidden.push({ ...holding, reason: 'replaced' })
    const rest = offered.filter(holding => !yielding.includes(holding))
    // The same files have the same manifest, unless an adder lies about one of the two.
    const alike = groupBy(rest, holding => holding.filesHash + holding.manifestHash)
    const [first, ...rivals] = [...alike.values()].map(copyOf).sort((a, b) => a.addedAt - b.addedAt)
    if (first) versions.push({ name, version, copies: [first, ...rivals] })
  }
  versions.sort((a, b) => semver.rcompare(a.version, b.version))
  const latest = versions.find(({ version }) => !semver.prerelease(version)) ?? versions[0]
  const tags: NetworkView['tags'] = latest ? { latest: latest.version } : {}
  return { name, standing: 'mirror', versions, tags, absent, hidden, withdrawn: [], notices: [] }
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

export function notFound(view: NetworkView, range: string): AreError {
  const { name, versions, absent, hidden, withdrawn } = view
  const held = versions.map(({ version }) => version)
  const strays = (reason: Hidden['reason']): string => {
    const fitting = hidden.filter(it => it.reason === reason)
    return [...new Set(fitting.map(it => `${it.version} added by ${it.addedBy}`))].join(', ')
  }
  const gone = withdrawn.filter(
    ({ version }) => held.length === 0 || semver.satisfies(version, range),
  )
  const sentences = [
    ...gone.slice(-3).map(({ version, by }) => `${name}@${version} was withdrawn by ${by}.`),
    held.length > 0
      ? `No peer has a version of ${name} that fits ${oneLine(range)}. They have ${held.join(', ')}.`
      : `No peer has ${name}${range === 'latest' ? '' : `@${oneLine(range)}`}. \`are search\` finds packages by words, and \`are add\` adds one.`,
    strays('reserved') &&
      `The name is reserved, which hides ${strays('reserved')}: see \`are reserve\`.`,
    strays('guest') && `A guest has ${strays('guest')}, which only \`are get --from PEER\` takes.`,
    strays('unpublished') &&
      `The name is the team's, which has not published ${strays('unpublished')}.`,
    absent.length > 0 && `Not reachable: ${absent.join(', ')}.`,
  ]
  return new AreError('not-found', sentences.filter(Boolean).join(' '))
}

function copyOf(alike: Holding[]): Copy {
  const holdings = alike.toSorted(bestTarballFirst)
  const receipt = holdings[0] as Holding
  const { filesHash, integrity, sizeBytes, original, manifest } = receipt
  const first = alike.reduce((a, b) => (b.addedAt < a.addedAt ? b : a))
  const { addedBy, addedAt } = first
  return {
    ...{ filesHash, integrity, sizeBytes, original, manifest, addedBy, addedAt, holdings },
    receipt,
    otherIntegrities: [...new Set(holdings.map(holding => holding.integrity))].slice(1),
    holders: [...new Set(alike.map(({ holder }) => holder.name))],
  }
}
