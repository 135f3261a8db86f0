import type { PublicKey } from '../../../crypto/keys.ts'
import { FairQueue } from '../../platform/fair-queue.ts'
import type { AgentId } from '../persistence/resident.ts'

export type RunQueue = FairQueue<PublicKey, AgentId>

/**
 * Who takes the next turn: owners in rotation, and each owner's agents in rotation. No owner gets
 * every thread, and other people's agents together leave one free, so runaways hold up no one else.
 */
export function runQueue(threads: number, hostsOwner: PublicKey): RunQueue {
  const allButOne = Math.max(1, threads - 1)
  return new FairQueue({
    capacity: threads,
    mayStart(owner, running) {
      const own = running.filter(other => other === owner).length
      if (owner === hostsOwner) return own < allButOne
      const foreign = running.filter(other => other !== hostsOwner).length
      return foreign < allButOne && own < Math.max(1, threads >> 1)
    },
  })
}
