// What a set of facts says of one name. Nothing here does I/O, or depends on their order.
import semver from 'semver'
import { hashOf } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { groupBy } from '../../../group-by.ts'
import { type Receipt, readReceipt } from '../warehouse/receipt.ts'
import { earliestFirst, type Fact, type FactOf } from './fact.ts'
import type { Tag } from './tags.ts'

export type Standing = 'team' | 'mirror' | 'undecided'

/** One tarball that was published. Its publisher is the receipt's adder. */
export interface Publication {
  fact: FactOf<'published'>
  receipt: Receipt
}

export interface Release {
  version: string
  /** What installs get. */
  winner: Publication
  /** What it replaced, or beat across a partition. A lockfile may name these by their hashes. */
  others: Publication[]
  clock: number
  sideRelease: boolean
  deprecated: string | undefined
}

export interface Entry {
  /** Undefined if nothing is known of the name. */
  standing: Standing | undefined
  /** Who claimed it, or found it in an earlier home. */
  by: PublicKey | undefined
  /** By version, newest first. */
  releases: Map<string, Release>
  /** By version, who withdrew it. */
  withdrawn: Map<string, PublicKey>
  /** Their bytes must leave every peer. */
  retracted: Publication[]
  /** Earliest first. */
  tags: Tag[]
  clock: number
  /** Changes with any fact. */
  digest: string
}

export function entryOf(unordered: Iterable<Fact>): Entry {
  const facts = [...unordered].sort(earliestFirst)
  const all = <Kind extends Fact['kind']>(kind: Kind): FactOf<Kind>[] =>
    facts.filter((fact): fact is FactOf<Kind> => fact.kind === kind)
  const withdrawals = groupBy(all('withdrawn'), ({ version }) => version)
  const deprecations = new Map(all('deprecated').map(({ version, message }) => [version, message]))

  const releases: Release[] = []
  const retracted: Publication[] = []
  const firsts = new Set<Fact>()
  const withdrawn = new Map<string, PublicKey>()
  for (const [version, published] of groupBy(all('published'), ({ version }) => version)) {
    const publications = published.map(publicationOf)
    const { first, winner } = elect(publications)
    const withdrawalOf = ({ receipt }: Publication): Fact | undefined =>
      withdrawals.get(version)?.find(it => it.byAdmin || it.signer === receipt.adder)
    const withdrawal = withdrawalOf(winner)
    firsts.add(first.fact)
    // One that lost can take back only its own bytes, or it would destroy an acknowledged version.
    retracted.push(...publications.filter(it => withdrawal ?? withdrawalOf(it)))
    if (withdrawal) withdrawn.set(version, withdrawal.signer)
    else {
      const { clock, tags } = first.fact
      releases.push({
        ...{ version, winner, clock },
        others: publications.filter(it => it !== winner && !withdrawalOf(it)),
        sideRelease: first.receipt.sideRelease ?? (tags.length > 0 && !tags.includes('latest')),
        deprecated: deprecations.get(version) || undefined,
      })
    }
  }
  releases.sort((a, b) => semver.rcompare(a.version, b.version))

  const { standing, by } = standingOf(facts, releases)
  return {
    ...{ standing, by, withdrawn, retracted },
    releases: new Map(standing === 'team' ? releases.map(it => [it.version, it]) : []),
    tags: facts.flatMap(fact => tagsIn(fact, firsts)),
    clock: facts.at(-1)?.clock ?? 0,
    digest: hashOf(facts.map(({ id }) => id).join()).slice(0, 16),
  }
}

export function publicationOf(fact: FactOf<'published'>): Publication {
  return { fact, receipt: readReceipt(fact.receipt) }
}

/** Repacks of its files go too, and what its publisher had under that number before. */
export function isRetracted(held: Receipt, { retracted, releases, standing }: Entry): boolean {
  if (releases.get(held.version)?.winner.receipt.integrity === held.integrity) return false
  return retracted.some(({ receipt }) => {
    if (receipt.version !== held.version) return false
    const isPublishers = receipt.adder === held.adder
    // Once the name is a public one again, its public tarballs may come in under that number.
    if (standing !== 'team') return isPublishers && held.addedAt <= receipt.addedAt
    return isPublishers || receipt.filesHash === held.filesHash
  })
}

/** Those with other files than the winner, from other publishers. */
export function rivalsOf({ winner: { receipt }, others }: Release): Publication[] {
  return others.filter(
    it => it.receipt.filesHash !== receipt.filesHash && it.receipt.adder !== receipt.adder,
  )
}

/**
 * The earliest wins, since lockfiles may name it by now. But a peer that was cut off must not
 * displace, by a clock that is behind, what most members have accepted.
 */
function elect(earliest: Publication[]): { first: Publication; winner: Publication } {
  const rankOf = ({ fact }: Publication): number =>
    2 * Number(fact.replaces) - Number(fact.hasMajority)
  const first = earliest.toSorted((a, b) => rankOf(a) - rankOf(b))[0] as Publication
  const replacement = earliest.findLast(
    ({ fact }) => fact.replaces && fact.signer === first.receipt.adder,
  )
  return { first, winner: replacement ?? first }
}

function standingOf(facts: Fact[], releases: Release[]): Pick<Entry, 'standing' | 'by'> {
  const decision = facts.findLast(({ kind }) => kind === 'claimed' || kind === 'released')
  if (decision?.kind === 'claimed') return { standing: 'team', by: decision.signer }
  // A version that was published unbeknown to whoever released the name must not become public.
  const kept = releases.find(
    ({ version, winner }) =>
      decision?.kind !== 'released' ||
      !decision.versions.includes(version) ||
      !(decision.byAdmin || decision.signer === winner.receipt.adder),
  )
  if (kept) return { standing: 'team', by: kept.winner.receipt.adder }
  if (decision) return { standing: 'mirror', by: undefined }
  const found = facts.findLast(({ kind }) => kind === 'undecided')
  return { standing: found && 'undecided', by: found?.signer }
}

function tagsIn(fact: Fact, firsts: Set<Fact>): Tag[] {
  const { clock } = fact
  if (fact.kind === 'tagged') return [{ tag: fact.tag, version: fact.version, clock }]
  if (fact.kind !== 'published' || !firsts.has(fact)) return []
  return fact.tags.map(tag => ({ tag, version: fact.version, clock }))
}
