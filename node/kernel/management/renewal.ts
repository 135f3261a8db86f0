import type { Signer } from '../../../crypto/keys.ts'
import { revisionOf, signedLaunch } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Checkpoints } from '../dock/checkpoints.ts'
import type { Dock } from '../dock/dock.ts'
import { lifetimeFrom } from '../persistence/expiry.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { ControlParts } from './control.ts'
import { giveOrder } from './control.ts'

export interface RenewalParts extends ControlParts {
  owner: Signer
  residents: Residents
  checkpoints: Checkpoints
  dock: Dock
}

export interface Terms {
  lifetimeMs?: number | undefined
  maxHops?: number | undefined
}

export interface Renewed {
  expiresAt?: number
  maxHops?: number
  renewed: string[]
  missed: { agent: string; reason: string }[]
}

/**
 * Signs a launch again with new limits, and has it brought to every living agent that descends from
 * it. With no terms at all, each limit that it has gets its default once more.
 */
export async function renew(parts: RenewalParts, name: string, terms: Terms): Promise<Renewed> {
  const { checkpoints, dock, clock } = parts
  const born = dock.get(name)?.born
  const family: string[] = []
  for await (const docked of dock.all()) {
    if (docked.born === born && docked.endedAt === undefined) family.push(docked.name)
  }
  // A child of an agent that an earlier renewal missed comes home with the launch from before it.
  const [old] = family
    .flatMap(agent => checkpoints.launchOf(agent) ?? [])
    .map(signed => signedLaunch.read(signed))
    .sort((one, other) => other.signedAt - one.signedAt)
  if (!old || old.stationary)
    throw new AreError(
      'conflict',
      `${name} has nothing to renew: it has ended, or is part of its peer.`,
    )
  const isBare = terms.lifetimeMs === undefined && terms.maxHops === undefined
  const maxHops = isBare
    ? old.maxHops && old.maxHops + agentLimits.hops
    : (terms.maxHops ?? old.maxHops)
  const isProlonged = isBare ? old.expiresAt !== undefined : terms.lifetimeMs !== undefined
  const { expiresAt, lifetime } = isProlonged ? lifetimeFrom(clock.date(), terms.lifetimeMs) : old
  const signedAt = Math.max(Math.floor(clock.date()), old.signedAt + 1)
  // Upgrades give the members of a family different code.
  const byRevision = new Map<number, Signed>()
  const renewalFor = (agent: string): Signed => {
    const kept = checkpoints.launchOf(agent)
    const own = kept ? signedLaunch.read(kept) : old
    const launch =
      byRevision.get(revisionOf(own)) ??
      signedLaunch.sign(parts.owner, { ...own, expiresAt, lifetime, maxHops, signedAt })
    byRevision.set(revisionOf(own), launch)
    return launch
  }

  const outcome: Renewed = { expiresAt, maxHops, renewed: [], missed: [] }
  const bringTo = async (agent: string): Promise<void> => {
    const launch = renewalFor(agent)
    checkpoints.keepLaunch(agent, launch)
    if (isProlonged && lifetime) dock.noteTerms(agent, { expiresAt: clock.now() + lifetime.ms })
    try {
      await giveOrder(parts, agent, { kind: 'renew', launch })
      outcome.renewed.push(agent)
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      outcome.missed.push({ agent, reason: error.message })
    }
  }
  for (let start = 0; start < family.length; start += agentLimits.ordersAtOnce) {
    await Promise.all(family.slice(start, start + agentLimits.ordersAtOnce).map(bringTo))
  }
  return outcome
}

/** The host's side. An older launch changes nothing, so it cannot be replayed to cut a life short. */
export function takeRenewal({ residents }: RenewalParts, resident: Resident, signed: Signed): void {
  const id = idOf(resident)
  const old = signedLaunch.read(residents.launches.require(id))
  const launch = signedLaunch.open(signed)
  if (signed.signer === resident.owner && revisionOf(launch) !== revisionOf(old)) {
    const message = `${resident.name} was upgraded, and its home has yet to hear of it. Renew it again.`
    throw new AreError('conflict', message)
  }
  if (
    signed.signer !== resident.owner ||
    launch.name !== old.name ||
    launch.born !== old.born ||
    launch.bundle !== old.bundle
  ) {
    throw new Rejection(`The renewal was not signed for ${resident.name} by its owner.`)
  }
  if (launch.signedAt > old.signedAt) residents.relaunch(id, signed)
}
