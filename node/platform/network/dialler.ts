import type { PublicKey } from '../../../crypto/keys.ts'
import { messageOf } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../clock.ts'
import { AddressRace } from './address-race.ts'
import type { Host } from './host.ts'
import { LinkFailure } from './link-failure.ts'
import type { Links } from './links.ts'

interface Parts {
  host: Host
  links: Links
  clock: Clock
  addressesOf(): string[]
}

/** Dials one member whenever there is no link with it, for as long as this peer runs. */
export class Dialler {
  /** Why the latest attempt since the last link failed. */
  failure: LinkFailure | undefined
  /** When the link last came up or went down. */
  since: number
  private readonly firstLink = Promise.withResolvers<void>()
  private outcome = Promise.withResolvers<void>()
  private pauseMs = networkLimits.firstRedialMs
  private cancelPause: Cancel | undefined
  private race: AddressRace | undefined
  private favourite: string | undefined
  private dialling = false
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

  /** Skips the pause: the member is new, or has new addresses. */
  dialNow(): void {
    if (this.dialling) this.race?.add(this.parts.addressesOf())
    else if (this.isWanted()) void this.dial()
  }

  up(): void {
    this.since = this.parts.clock.now()
    this.failure = undefined
    this.rest()
  }

  confirmed(): void {
    this.firstLink.resolve()
    this.outcome.resolve()
  }

  down(): void {
    const now = this.parts.clock.now()
    if (now - this.since >= networkLimits.steadyLinkMs) this.pauseMs = networkLimits.firstRedialMs
    this.since = now
    // Whoever still waits for the last outcome gets the next.
    const last = this.outcome
    this.outcome = Promise.withResolvers()
    last.resolve(this.outcome.promise)
    this.dialLater()
  }

  stop(): void {
    this.stopped = true
    this.rest()
    this.confirmed()
  }

  private isWanted(): boolean {
    return !this.stopped && !this.parts.links.link(this.peer)
  }

  private rest(): void {
    this.cancelPause?.()
    this.race?.cancel()
    this.race = undefined
  }

  private async dial(): Promise<void> {
    const { host, clock, links, addressesOf } = this.parts
    this.cancelPause?.()
    this.dialling = true
    try {
      this.race = new AddressRace(host, clock, this.peer, addressesOf(), this.favourite)
      const { connection, address } = await this.race.winner
      this.favourite = address
      await links.call(connection)
    } catch (error) {
      if (this.isWanted()) {
        this.failure =
          error instanceof LinkFailure ? error : new LinkFailure('broken', messageOf(error))
        this.outcome.resolve()
      }
    }
    this.race = undefined
    this.dialling = false
    this.dialLater()
  }

  dialLater(): void {
    if (this.dialling || !this.isWanted()) return
    this.cancelPause?.()
    // The jitter keeps peers that lost each other together from dialling together.
    this.cancelPause = this.parts.clock.after(this.pauseMs * (1 - Math.random() / 2), () =>
      this.dialNow(),
    )
    this.pauseMs = Math.min(2 * this.pauseMs, networkLimits.redialMs)
  }
}
