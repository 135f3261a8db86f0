import type { PublicKey } from '../../../crypto/keys.ts'
import { messageOf } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import { AddressRace } from '../transport/address-race.ts'
import type { Host } from '../transport/host.ts'
import { LinkFailure, Refusal } from '../transport/link-failure.ts'
import type { Links } from '../transport/links.ts'

/** Why a link is wanted: frames wait for it, any link will do, or only a direct one. */
export type Need = 'frames' | 'link' | 'neighbour'

interface Parts {
  host: Host
  links: Links
  clock: Clock
  need(): Need | undefined
  addresses(): string[]
  /** Tries to link through a relay. It never rejects. */
  fallBack(): Promise<void>
  /** The member's addresses led nowhere. */
  missed(): void
  /** Every way to the member has been tried. */
  failed(): void
}

/** Dials one member again and again, for as long as a link with it is needed. */
export class Dialler {
  /** Why the latest attempt since the last direct link failed. */
  failure: LinkFailure | undefined
  /** When the link last came up or went down. */
  since: number
  /** The address that last led to the member. */
  lastGoodAddress: string | undefined
  private readonly firstLink = Promise.withResolvers<void>()
  private outcome = Promise.withResolvers<void>()
  private pauseMs = networkLimits.firstRedialMs
  private cancelPause: Cancel | undefined
  private cancelHeadStart: Cancel | undefined
  private race: AddressRace | undefined
  private dialling = false
  private isFallingBack = false
  private stopped = false

  constructor(
    private readonly peer: PublicKey,
    private readonly parts: Parts,
  ) {
    this.since = parts.clock.now()
  }

  /** Resolves once there has been a link that both sides could use. */
  get reached(): Promise<void> {
    return this.firstLink.promise
  }

  /** Resolves once there is such a link, or a known reason why there is none. */
  get tried(): Promise<void> {
    return this.outcome.promise
  }

  get isBusy(): boolean {
    return this.dialling || this.isFallingBack
  }

  /** Skips the pause, and dials once even if no link is needed. */
  dialNow(): void {
    if (this.dialling) this.race?.add(this.parts.addresses())
    else if (!this.stopped && !this.parts.links.isDirect(this.peer)) void this.dial()
  }

  /** Resolves once there is a link, or this attempt at one has failed. */
  attempt(): Promise<void> {
    if (this.stopped || this.parts.links.get(this.peer)) return this.tried
    this.forgetOutcome()
    this.dialNow()
    return this.tried
  }

  /** Takes up dialling if a link has come to be needed. */
  resume(): void {
    if (!this.cancelPause) this.dialLater()
  }

  /** Frames wait. So a relay is tried while the direct dial may still be waiting for an answer. */
  dialUrgently(): void {
    if (this.parts.links.get(this.peer)) return
    this.dialNow()
    this.cancelHeadStart?.()
    const headStartMs = this.failure ? 0 : networkLimits.relayAfterMs
    this.cancelHeadStart = this.parts.clock.after(headStartMs, () => {
      // A member that has accepted the connection is only busy. A lookup and relays would open
      // several more links for this one, make more members busy, and so feed on themselves.
      if (this.race && !this.race.isAnswered) void this.fallBack()
    })
  }

  dialLater(): void {
    const { links, clock, need } = this.parts
    if (this.stopped || this.dialling || links.isDirect(this.peer) || !need()) return
    this.cancelPause?.()
    // The jitter keeps peers that lost each other together from dialling together.
    this.cancelPause = clock.after(this.pauseMs * (1 - Math.random() / 2), () => {
      this.cancelPause = undefined
      if (need()) this.dialNow()
    })
    const longestMs = links.get(this.peer) ? networkLimits.slowRedialMs : networkLimits.redialMs
    this.pauseMs = Math.min(2 * this.pauseMs, longestMs)
  }

  up(): void {
    this.since = this.parts.clock.now()
    if (this.parts.links.isDirect(this.peer)) this.failure = undefined
    else if (this.race)
      this.failure ??= new LinkFailure('silent', 'a direct dial got no answer in time')
    this.rest()
    this.dialLater()
  }

  confirmed(): void {
    this.firstLink.resolve()
    this.outcome.resolve()
  }

  down(): void {
    const now = this.parts.clock.now()
    if (now - this.since >= networkLimits.steadyLinkMs) this.pauseMs = networkLimits.firstRedialMs
    this.since = now
    this.forgetOutcome()
    this.dialLater()
  }

  stop(): void {
    this.stopped = true
    this.rest()
    this.confirmed()
  }

  /** Whoever still waits for the last outcome gets the next. */
  private forgetOutcome(): void {
    const last = this.outcome
    this.outcome = Promise.withResolvers()
    last.resolve(this.outcome.promise)
  }

  private endPause(): void {
    this.cancelPause?.()
    this.cancelPause = undefined
  }

  private rest(): void {
    this.endPause()
    this.cancelHeadStart?.()
    this.race?.cancel()
    this.race = undefined
  }

  private async dial(): Promise<void> {
    const { links, missed } = this.parts
    this.endPause()
    this.dialling = true
    const failure = await this.dialDirectly()
    const hasMissed = failure && !this.stopped && !links.isDirect(this.peer)
    if (hasMissed) {
      this.failure = failure
      missed()
      if (!(failure instanceof Refusal) && this.mayFallBack()) await this.fallBack()
    }
    this.dialling = false
    if (hasMissed) this.giveUp()
    this.dialLater()
  }

  /** Returns undefined also if it was called off, or if the other side keeps another link. */
  private async dialDirectly(): Promise<LinkFailure | undefined> {
    const { host, clock, links, addresses } = this.parts
    const race = new AddressRace(host, clock, this.peer, addresses(), this.lastGoodAddress)
    this.race = race
    let hasConnected = false
    try {
      const { connection, address } = await race.winner
      hasConnected = true
      this.race = undefined
      this.lastGoodAddress = address
      await links.call(connection)
      return undefined
    } catch (error) {
      if (!hasConnected && this.race !== race) return undefined
      this.race = undefined
      return error instanceof LinkFailure ? error : new LinkFailure('broken', messageOf(error))
    }
  }

  /** The pause lets a member that has just gone be known as gone, or dial this peer itself. */
  private mayFallBack(): boolean {
    const need = this.parts.need()
    const awayMs = Math.abs(this.parts.clock.now() - this.since)
    return need === 'frames' || (need === 'link' && awayMs >= networkLimits.relayAfterMs)
  }

  private async fallBack(): Promise<void> {
    if (this.isFallingBack || this.stopped || this.parts.links.get(this.peer)) return
    this.isFallingBack = true
    await this.parts.fallBack()
    this.isFallingBack = false
    this.giveUp()
  }

  private giveUp(): void {
    if (this.isBusy || this.parts.links.get(this.peer)) return
    this.outcome.resolve()
    this.parts.failed()
  }
}
