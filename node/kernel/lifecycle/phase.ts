// Where one copy of an agent stands. Its record keeps the phase in three fields, as every release has.
import type { Resident, Transfer } from '../persistence/resident.ts'

export type Phase =
  /** It takes turns and mail, unless its owner has suspended it. */
  | { kind: 'active' }
  /** Frozen, because it has been offered to another peer, which may come to own it. */
  | { kind: 'leaving'; transfer: Transfer }
  /** Frozen, because a newer copy may have run elsewhere at any time since then. */
  | { kind: 'held'; since: number }
  /** It takes no more turns. The record remains until its last mail has been confirmed. */
  | { kind: 'ended' }

export function phaseOf({ ended, transfer, heldSince }: Resident): Phase {
  if (ended) return { kind: 'ended' }
  if (transfer) return { kind: 'leaving', transfer }
  return heldSince === undefined ? { kind: 'active' } : { kind: 'held', since: heldSince }
}

/** Sets all three fields, so that no record is ever in two phases. */
export function inPhase(agent: Resident, phase: Phase): Resident {
  return {
    ...agent,
    ended: phase.kind === 'ended',
    transfer: phase.kind === 'leaving' ? phase.transfer : undefined,
    heldSince: phase.kind === 'held' ? phase.since : undefined,
  }
}
