// One trip to the sandbox, and who pays for it.

import type { TurnOutcome } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Kernel } from '../kernel.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import { idOf, isFrozen, type Resident } from '../persistence/resident.ts'
import { verifyStored } from '../security/verification.ts'
import type { TurnWork } from './agenda.ts'
import { ServiceSession } from './services.ts'
import { settle } from './settlement.ts'
import { inputOf } from './turn-input.ts'

export async function runTurn(core: Kernel, before: Resident, work: TurnWork): Promise<void> {
  const id = idOf(before)
  if (!isStillHere(core, before)) return
  const session = new ServiceSession(core, before)
  const followers = core.streaks.followersOf(before, work.event)
  let busyMs = 0
  let mustRerun = false
  const outcome =
    damageTo(core, before, work.event) ??
    (await core.sandbox.run({
      codeKey: before.bundle,
      loadCode: () => core.bundles.code(before.bundle),
      input: inputOf(core, before, work.event, followers),
      callService: (service, method, args) => session.call(service, method, args),
      onTime: (ms, wasStalled) => {
        busyMs = ms
        mustRerun = wasStalled
      },
    }))
  if (!isStillHere(core, before)) return

  const committingAt = core.clock.now()
  if (!mustRerun) settle(core, id, { work, outcome, session, followers: followers.length })
  core.activity.turnMs += busyMs
  // Storing a turn's effects takes the host's time too, even if they are then refused.
  const cpu =
    (busyMs + Math.max(0, core.clock.now() - committingAt)) * core.policy.credits.prices.cpuMs
  core.credits.charge(payerOf(before, work.event), { cpu, services: session.cost })
}

export function isStillHere({ tasks, residents }: Kernel, before: Resident): boolean {
  const now = tasks.stopped ? undefined : residents.get(idOf(before))
  return now?.epoch === before.epoch && now.hop === before.hop && !now.ended && !isFrozen(now)
}

function damageTo(core: Kernel, resident: Resident, event: StoredEvent): TurnOutcome | undefined {
  try {
    verifyStored(resident, core.residents.launches.require(idOf(resident)), event)
    return undefined
  } catch (error) {
    if (!(error instanceof Rejection)) throw error
    const message = `${error.message} Check the disk of ${core.members.self.name}.`
    core.audit.record({ kind: 'tampering', agent: resident.name, reason: message })
    return { ok: false, error: { name: 'Error', message, stack: '' }, logs: [] }
  }
}

/** A peer's built-in agents work at the cost of whoever asks them. */
function payerOf({ stationary, owner }: Resident, event: StoredEvent): PublicKey {
  return stationary && event.kind === 'message' ? event.message.owner : owner
}
