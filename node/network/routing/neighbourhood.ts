import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Roster } from '../membership/roster.ts'
import type { Links } from '../transport/links.ts'
import type { Dialler } from './dialler.ts'
import type { Presence } from './presence.ts'
import { bestFirst, isSpare, reachedFrom } from './topology.ts'

interface Parts {
  roster: Roster
  links: Links
  presence: Presence
  /** How many members this peer picks in a large network. */
  neighbours: number
  diallerOf(peer: PublicKey): Dialler | undefined
}

const roundsIn = (ms: number): number => ms / networkLimits.reviewMs

export function requireNeighbours(count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= networkLimits.members) return
  const range = `from 1 to ${networkLimits.members}`
  throw new AreError('invalid', `Give --neighbours a whole number ${range}, such as 6.`)
}

/** Decides which links stand: all in a small network, and in a large one enough to hold it together. */
export class Neighbourhood {
  /** Those to whom a chain of standing links leads. */
  private present = new Set<PublicKey>()
  private chosen = new Set<PublicKey>()
  private round = 0
  /** The round in which each could last not be dialled. */
  private readonly missed = new Map<PublicKey, number>()

  constructor(private readonly parts: Parts) {}

  get isLarge(): boolean {
    const { roster, neighbours } = this.parts
    return roster.size - 1 > networkLimits.smallNetworkFactor * neighbours
  }

  isPresent(peer: PublicKey): boolean {
    return this.present.has(peer)
  }

  isChosen(peer: PublicKey): boolean {
    return this.chosen.has(peer)
  }

  /** A link with an absent member may be the only one between two parts of the network. */
  keeps(peer: PublicKey): boolean {
    return !this.isLarge || this.chosen.has(peer) || !this.present.has(peer)
  }

  passOver(peer: PublicKey): void {
    this.missed.set(peer, this.round)
  }

  /** The member has new addresses. */
  reconsider(peer: PublicKey): void {
    this.missed.delete(peer)
  }

  review(): void {
    const { roster, links, presence } = this.parts
    const self = roster.self.key
    const before = this.present
    this.present = reachedFrom(self, presence.graph)
    for (const peer of this.present) if (!before.has(peer)) this.reconsider(peer)
    this.choose()
    for (const { peer, relay, lifetime } of links.all()) {
      const isBridge = (): boolean => lifetime.weKeep && !isSpare(self, peer, presence.toldGraph)
      lifetime.keep(!this.isLarge || (!relay && (this.keeps(peer) || isBridge())))
    }
  }

  /** Call it once in each `reviewMs`. */
  nextRound(): void {
    this.round++
    if (!this.isLarge) return
    this.probe()
    this.retireIdleLinks()
  }

  private candidates(): PublicKey[] {
    return this.isLarge ? this.parts.roster.others().map(({ key }) => key) : []
  }

  private roundsSinceMiss(peer: PublicKey): number {
    return this.round - (this.missed.get(peer) ?? -Infinity)
  }

  private get isAlone(): boolean {
    return this.present.size <= 1
  }

  private choose(): void {
    const { roster, links, neighbours, diallerOf } = this.parts
    const isWorthDialling = (peer: PublicKey): boolean =>
      (this.isAlone || this.present.has(peer)) &&
      this.roundsSinceMiss(peer) >= roundsIn(networkLimits.passOverMs) &&
      diallerOf(peer) !== undefined
    const fit = this.candidates().filter(peer => links.isDirect(peer) || isWorthDialling(peer))
    const before = this.chosen
    this.chosen = new Set(bestFirst(roster.self.key, fit).slice(0, neighbours))
    for (const peer of this.chosen) if (!before.has(peer)) diallerOf(peer)?.dialNow()
  }

  /** Absent members are dialled in turn, which is how the sides of a partition meet again. */
  private probe(): void {
    const { neighbours, diallerOf } = this.parts
    const pause = roundsIn(this.isAlone ? networkLimits.redialMs : networkLimits.probeMs)
    const due = this.candidates()
      .filter(peer => !this.present.has(peer) && diallerOf(peer)?.isBusy === false)
      // The random part keeps peers from all trying the same member.
      .map(peer => ({ peer, waited: Math.min(this.roundsSinceMiss(peer), 1e6) + Math.random() }))
      .filter(({ waited }) => waited >= pause)
      .sort((a, b) => b.waited - a.waited)
    for (const { peer } of due.slice(0, this.isAlone ? neighbours : 1)) diallerOf(peer)?.dialNow()
  }

  private retireIdleLinks(): void {
    const passing = this.parts.links.all().filter(({ lifetime }) => !lifetime.isStanding)
    for (const { lifetime, carriesStreams } of passing) {
      lifetime.idleRounds = carriesStreams ? 0 : lifetime.idleRounds + 1
    }
    const lifetimes = passing
      .map(({ lifetime }) => lifetime)
      .sort((a, b) => a.idleRounds - b.idleRounds)
    for (const [at, lifetime] of lifetimes.entries()) {
      const allowed = at < networkLimits.passingLinks ? roundsIn(networkLimits.idleLinkMs) : 1
      if (lifetime.idleRounds > allowed) lifetime.retire()
    }
  }
}
