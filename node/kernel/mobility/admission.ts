import type { Offer } from '../../../migration/frames.ts'
import { agentLimits, MiB } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { type Bundles, bundleIdOf, sizeOfBundle } from '../persistence/bundles.ts'
import { idOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { Visited } from '../persistence/visited.ts'
import type { Credits } from '../security/credits.ts'
import type { Policy } from '../security/policy.ts'
import type { Credentials } from '../security/verification.ts'
import { barTo } from '../security/welcome.ts'

export interface AdmissionParts {
  members: Members
  policy: Policy
  credits: Credits
  residents: Residents
  bundles: Bundles
}

export interface Objection {
  reason: string
  /** Set if the owner's budget may allow it after this long. */
  waitMs?: number
}

/** Says why a genuine agent is not welcome as things stand, if it is not. */
export function objectionTo(
  parts: AdmissionParts,
  offer: Offer,
  credentials: Credentials,
  visited: Visited,
): Objection | undefined {
  const reason = barTo(parts, offer.launch.signer, credentials, visited) ?? lackOfRoom(parts, offer)
  return reason === undefined ? budgetAgainst(parts, offer, credentials) : { reason }
}

function lackOfRoom({ members, residents }: AdmissionParts, offer: Offer): string | undefined {
  const here = members.self.name
  if (offer.dataBytes > agentLimits.snapshotBytes)
    return `Its data is over ${agentLimits.snapshotBytes / MiB} MiB.`
  if (residents.isFull) return `${here} already holds ${agentLimits.residents} agents.`
  return undefined
}

function budgetAgainst(
  { credits, residents, bundles }: AdmissionParts,
  offer: Offer,
  { launch, manifest, name }: Credentials,
): Objection | undefined {
  const owner = offer.launch.signer
  const isReturning = residents.get(idOf({ name, born: launch.born })) !== undefined
  const bundleBytes = bundles.isHeld(bundleIdOf(launch.bundle, owner)) ? 0 : sizeOfBundle(manifest)
  const more = { agents: isReturning ? 0 : 1, bytes: offer.dataBytes + bundleBytes }
  const reason = credits.shortage(owner) ?? credits.excess(owner, more)
  if (reason === undefined) return undefined
  // The owner's other agents may end or leave, but that is no help to one that is too much alone.
  const { agents = 0, storageMiB = 0 } = credits.budgetOf(owner) ?? {}
  const canFit = agents >= 1 && offer.dataBytes + sizeOfBundle(manifest) <= storageMiB * MiB
  return { reason, waitMs: canFit ? credits.waitMs(owner) : undefined }
}
