// One time of a schedule: which peers get a run, and what becomes of the runs before.

import { signedLaunch } from '../../../crypto/launch.ts'
import { AreError } from '../../errors.ts'
import type { StoredOrder } from '../../kernel/management/launch.ts'
import { hasDefaultLifetime } from '../../kernel/persistence/expiry.ts'
import { idOf } from '../../kernel/persistence/resident.ts'
import { endingOf } from '../../kernel/turns/failures.ts'
import type { Member } from '../../network/membership/members.ts'
import type { Management } from '../app-host.ts'
import { fleetLimits } from './limits.ts'
import type { PendingOrders } from './pending-orders.ts'
import { isGoing, isUnstarted, launchFor, type Placement, progressOf } from './placements.ts'
import { namesOf, type Targets } from './targets.ts'

export const overlapRules = ['skip', 'replace', 'allow'] as const

export type Overlap = (typeof overlapRules)[number]

export interface Round {
  launched: Placement[]
  skipped: { peer: string; reason: string }[]
}

export function launchRound(
  core: Management,
  pendingOrders: PendingOrders,
  { name, at, overlap }: { name: string; at?: Targets; overlap: Overlap },
  plan: StoredOrder,
  earlier: Placement[],
): Round {
  const { members, store } = core
  const round: Round = { launched: [], skipped: [] }
  const going = earlier.filter(run => isGoing(core, pendingOrders, run))
  for (const peer of at ? namesOf(core, at) : [members.self.name]) {
    const launch = (): Placement => {
      const member = members.named(peer)
      if (!member) throw new AreError('not-found', `${peer} is no longer a member.`)
      makeWay(core, pendingOrders, member, overlap, going)
      return { ...launchFor(core, { ...plan, scheduled: true }, member), schedule: name }
    }
    try {
      round.launched.push(store.atomically(launch))
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      round.skipped.push({ peer, reason: error.message })
    }
  }
  return round
}

/** Throws if the peer's earlier runs leave no room for another. */
function makeWay(
  core: Management,
  pendingOrders: PendingOrders,
  peer: Member,
  overlap: Overlap,
  going: Placement[],
): void {
  const own = going.filter(run => run.peerKey === peer.key)
  const waiting = own.find(run => isUnstarted(core, run))
  if (waiting) throw new AreError('conflict', `${waiting.name} still waits for ${peer.name}.`)
  const doomed = own.filter(run => overlap === 'replace' || failureOf(core, run) !== undefined)
  const staying = own.filter(run => !doomed.includes(run) && !isAstray(core, run))
  if (overlap === 'skip' && staying[0])
    throw new AreError('conflict', `${staying[0].name} has not ended.`)
  if (staying.length >= fleetLimits.runsAtOnce)
    throw new AreError('conflict', `${staying.length} runs have not ended, which is the limit.`)
  for (const run of doomed) pendingOrders.kill(idOf(run), failureOf(core, run))
}

/**
 * A run that has failed lives on for `are retry`, and a peer that is off cannot report that one has
 * expired. Either would block every later run.
 */
function failureOf(core: Management, run: Placement): string | undefined {
  const { status, reason } = progressOf(core, run)
  if (status === 'failing') return reason
  return lapsedLifetimeOf(core, run) === 'given' ? endingOf(idOf(run), 'expired') : undefined
}

/** Work may keep such a run alive, so it is not killed. But its peer is off, and it blocks no other. */
function isAstray(core: Management, run: Placement): boolean {
  const peer = core.positions.get(run.name)?.peer ?? run.peerKey
  return lapsedLifetimeOf(core, run) === 'default' && !core.calls.canReach(peer)
}

function lapsedLifetimeOf(core: Management, { name }: Placement): 'given' | 'default' | undefined {
  const signed = core.checkpoints.launchOf(name)
  if (!signed) return undefined
  const launch = signedLaunch.read(signed)
  const expiresAt = core.dock.get(name)?.expiresAt ?? launch.expiresAt ?? Infinity
  if (expiresAt > core.clock.now()) return undefined
  return hasDefaultLifetime(launch) ? 'default' : 'given'
}
