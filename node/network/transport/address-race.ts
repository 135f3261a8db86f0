import type { Connection } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import { dialOrder, elsewhere } from './addresses.ts'
import type { Host } from './host.ts'
import { dialFailure, type FailureCause, LinkFailure } from './link-failure.ts'

/** An answer of any kind says more about a peer than an address that leads nowhere. */
const mostTellingFirst: FailureCause[] = [
  'self',
  'stranger',
  'closed',
  'broken',
  'silent',
  'no-route',
]

/** Dials a peer's addresses a moment apart, so that the dead ones do not hold up the one that works. */
export class AddressRace {
  private readonly outcome = Promise.withResolvers<{ connection: Connection; address: string }>()
  /** Rejects with a `LinkFailure`. */
  readonly winner = this.outcome.promise
  private readonly entered = new Set<string>()
  private readonly waiting: string[] = []
  private readonly running = new Set<AbortController>()
  private readonly accepted = new WeakSet<AbortController>()
  private readonly failures: LinkFailure[] = []
  private cancelStagger: Cancel | undefined
  private over = false

  constructor(
    private readonly host: Host,
    private readonly clock: Clock,
    /** Without one, whoever answers will do. */
    private readonly peer: PublicKey | undefined,
    addresses: string[],
    lastGoodAddress?: string,
  ) {
    const ordered = dialOrder(addresses)
    this.enter([...ordered.filter(address => address === lastGoodAddress), ...ordered])
  }

  /** Something has accepted a connection, and its handshake is under way. */
  get isAnswered(): boolean {
    return [...this.running].some(dial => this.accepted.has(dial))
  }

  /** Takes addresses that were learnt after the start. */
  add(addresses: string[]): void {
    this.enter(dialOrder(addresses))
  }

  cancel(): void {
    this.finish()
    this.outcome.reject(new LinkFailure('broken', 'the dial was called off'))
  }

  private enter(addresses: string[]): void {
    // There is room for what the peer says of itself and for what mDNS says.
    const room = 2 * networkLimits.addressesPerMember - this.entered.size
    const fresh = [...new Set(addresses)].filter(it => !this.entered.has(it)).slice(0, room)
    for (const address of fresh) this.entered.add(address)
    this.waiting.unshift(...fresh)
    this.next()
  }

  private next(): void {
    if (this.over) return
    this.cancelStagger?.()
    const address = this.waiting.shift()
    if (address) {
      this.cancelStagger = this.clock.after(networkLimits.dialStaggerMs, () => this.next())
      void this.attempt(address)
    } else if (this.running.size === 0) {
      this.finish()
      this.outcome.reject(this.mostTellingFailure())
    }
  }

  private async attempt(address: string): Promise<void> {
    const dial = new AbortController()
    const cancelTimeout = this.clock.after(networkLimits.dialMs, () => dial.abort())
    this.running.add(dial)
    try {
      const connection = await this.host.dial(this.peer, address, dial.signal, () =>
        this.accepted.add(dial),
      )
      this.running.delete(dial)
      if (this.over) return connection.abort(new Error('Another address answered first'))
      this.finish()
      this.outcome.resolve({ connection, address })
    } catch (error) {
      this.running.delete(dial)
      this.failures.push(dialFailure(error, address, dial.signal.aborted))
      this.next()
    } finally {
      cancelTimeout()
    }
  }

  private finish(): void {
    this.over = true
    this.cancelStagger?.()
    for (const dial of this.running) dial.abort()
  }

  private mostTellingFailure(): LinkFailure {
    const remote = elsewhere([...this.entered])
    const rank = (failure: LinkFailure): number => mostTellingFirst.indexOf(failure.reason)
    const [failure] = this.failures
      .filter(({ address = '' }) => remote.length === 0 || remote.includes(address))
      .sort((a, b) => rank(a) - rank(b))
    return failure ?? new LinkFailure('no-route', 'it has no known address')
  }
}
