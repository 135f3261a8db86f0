import type { PublicKey } from '../../../crypto/keys.ts'

/**
 * A typed event, by which a part tells those that it must not import. Listeners run in the order in
 * which they were added, inside the emitter's transaction: their writes stand or fall with its own.
 */
export class Hook<Args extends unknown[] = []> {
  private readonly listeners: ((...args: Args) => void)[] = []

  on(listener: (...args: Args) => void): void {
    this.listeners.push(listener)
  }

  emit(...args: Args): void {
    for (const listener of this.listeners) listener(...args)
  }
}

/** What befalls the peer as a whole. */
export class PeerHooks {
  /** Agents may run from now on. */
  readonly woke = new Hook()
  readonly linkUp = new Hook<[peer: PublicKey]>()
  readonly membersChanged = new Hook()
  /** It has found that it went back in time. Its links must be made anew, under its new incarnation. */
  readonly wentBack = new Hook()
}
