import { openHost } from '../../../../node/network/transport/host.ts'
import { systemClock } from '../../../../node/platform/clock.ts'

/** A libp2p node that keeps none of ARE's rules, and on which a test speaks by hand. */
export async function openBareHost(seed: Uint8Array) {
  const host = await openHost(seed, [], systemClock)
  host.guardWith({ isMember: () => true, permit: async () => {} })
  return host
}
