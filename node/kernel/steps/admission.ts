// What a peer checks before it runs a step: the same signatures and levels as for an arrival.

import type { PublicKey } from '../../../crypto/keys.ts'
import { editionOf, type Launch } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import type { Audit } from '../base/audit.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Bundles } from '../persistence/bundles.ts'
import { type BundleId, bundleIdOf, sizeOfBundle } from '../persistence/bundles.ts'
import { type AgentId, idOf } from '../persistence/resident.ts'
import { ungranted, union, type Visited } from '../persistence/visited.ts'
import type { Credits } from '../security/credits.ts'
import { openLog, UnknownMember } from '../security/custody.ts'
import { verifyCode } from '../security/verification.ts'
import { barTo, type WelcomeParts } from '../security/welcome.ts'
import type { StepStartRequest } from './calls.ts'

export interface StepAdmissionParts extends WelcomeParts {
  tasks: Tasks
  audit: Audit
  credits: Credits
  bundles: Bundles
}

/** The peer that asks after a step, and the copy of the journey that it has. */
export interface Holder {
  journey: AgentId
  name: string
  position: Position
}

export interface AdmittedJourney {
  name: string
  owner: PublicKey
  bundle: BundleId
  launch: Launch
  visited: Visited
}

export function holderOf({ members }: WelcomeParts, log: Signed[], from: PublicKey): Holder {
  try {
    const { name, position } = openLog(members, log)
    if (position.peer !== from)
      throw new Rejection(`${name} is not at the peer that speaks for it.`)
    return { journey: idOf({ name, born: position.born }), name, position }
  } catch (error) {
    // The news of a new member may be on its way, so the caller tries again.
    throw error instanceof UnknownMember ? new AreError('unreachable', error.message) : error
  }
}

export function admitStep(
  parts: StepAdmissionParts,
  { name, position }: Holder,
  start: StepStartRequest,
): AdmittedJourney {
  const { members, credits, bundles, audit } = parts
  const credentials = verifyCode(members, start, { name, position })
  const { launch, manifest } = credentials
  if (launch.name !== name || !editionOf(launch.editions, launch.exportName).isJourney)
    throw new Rejection(`${name} is no journey.`)
  const owner = start.launch.signer
  const bundle = bundleIdOf(launch.bundle, owner)
  const visited = union(launch.ungranted ? [ungranted, ...start.visited] : start.visited, [
    position.peer,
  ])
  const bytes = bundles.isHeld(bundle) ? 0 : sizeOfBundle(manifest)
  const reason = barTo(parts, owner, credentials, visited) ?? credits.excess(owner, { bytes })
  if (reason === undefined) return { name, owner, bundle, launch, visited }
  // The refusal takes back the writes of the call.
  parts.tasks.detach(() =>
    audit.record({ kind: 'refusal', agent: name, reason: `Refused a step. ${reason}` }),
  )
  throw new AreError('forbidden', reason)
}
