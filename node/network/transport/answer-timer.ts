import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import type { Network } from './network.ts'

/**
 * A timer for a member's answer. A request or its answer may be queued on a slow line, so the time
 * starts anew when the link's backlog has cleared.
 */
export function afterNoAnswer(
  { network, tasks }: { network: Pick<Network, 'link'>; tasks: Pick<Clock, 'after'> },
  peer: PublicKey,
  timeoutMs: number,
  action: () => void,
): Cancel {
  let cancel: Cancel
  const wait = (ms: number, extendedMs: number): void => {
    cancel = tasks.after(ms, () => {
      const leftMs = Math.ceil(timeoutMs - (network.link(peer)?.clearForMs?.() ?? Infinity))
      if (leftMs > 0 && extendedMs < networkLimits.backlogMs) wait(leftMs, extendedMs + leftMs)
      else action()
    })
  }
  wait(timeoutMs, 0)
  return () => cancel()
}
