// An upgrade is a turn of the new code. Its batch swaps the launch, the bundle and the state.

import { type Edition, editionOf, signedLaunch } from '../../../../crypto/launch.ts'
import type { Signed } from '../../../../crypto/signed.ts'
import type { Kernel } from '../../kernel.ts'
import { sendCheckpoint } from '../../lifecycle/checkpointing.ts'
import { weigh } from '../../lifecycle/weight.ts'
import { bundleIdOf } from '../../persistence/bundles.ts'
import { idOf, type Resident } from '../../persistence/resident.ts'
import { describe } from '../../turns/failures.ts'
import { ServiceSession } from '../../turns/services.ts'
import { isStillHere } from '../../turns/turn.ts'
import { standingInput } from '../../turns/turn-input.ts'
import type { UpgradeOrder, UpgradeResult } from './calls.ts'
import { refusal, upgradeEvent } from './rules.ts'

/** Resolves with undefined if the agent has gone, and rejects if it keeps its old code. */
export async function runUpgrade(
  core: Kernel,
  before: Resident,
  { name, launch }: UpgradeOrder,
): Promise<UpgradeResult | undefined> {
  const { residents, bundles, sandbox, reporter } = core
  const id = idOf(before)
  const terms = signedLaunch.read(launch)
  const bundle = bundleIdOf(terms.bundle, before.owner)
  const old = await presentEdition(core, before)
  if (!isStillHere(core, before)) return undefined
  checkStillWanted(core, before, launch)
  const edition = editionOf(terms.editions, before.exportName)
  const resident = residents.require(id)
  const event = upgradeEvent(core, resident, old, edition)
  const session = new ServiceSession(core, resident)
  const outcome = await sandbox.run({
    codeKey: bundle,
    loadCode: () => bundles.code(bundle),
    input: { ...standingInput(core, resident), event },
    callService: (service, method, args) => session.call(service, method, args),
    onTime: busyMs => pay(core, before, busyMs),
  })
  if (!isStillHere(core, before)) return undefined
  core.credits.charge(before.owner, { services: session.cost })
  reporter.log(id, outcome.logs)
  if (!outcome.ok) {
    const { error } = outcome
    throw refusal(name, error.stack === '' ? error.message : describe(error))
  }
  checkStillWanted(core, before, launch)

  const { fromVersion } = event
  const { version = 0 } = edition
  const news = `Upgraded from version ${fromVersion} to ${version}.`
  core.store.atomically(() => {
    if (outcome.handled) sendCheckpoint(core, id, 'requested', { beforeUpgrade: true })
    swap(core, before, launch, outcome.state)
    session.commit()
    reporter.log(id, [news])
    sendCheckpoint(core, id, 'requested')
  })
  core.audit.record({ kind: 'upgrade', peer: core.members.self.name, agent: name, reason: news })
  return { version, fromVersion, outcome: outcome.handled ? 'migrated' : 'replaced' }
}

/** A launch of the first release lists no versions, though its code may have one. */
async function presentEdition(core: Kernel, resident: Resident): Promise<Edition> {
  const { residents, sandbox, bundles, clock } = core
  const { exportName } = resident
  const { editions } = signedLaunch.read(residents.launches.require(idOf(resident)))
  if (editions) return editionOf(editions, exportName)
  const startedAt = clock.now()
  const described = await sandbox.describe(bundles.code(resident.bundle), exportName)
  pay(core, resident, Math.max(0, clock.now() - startedAt))
  if (described.ok) return editionOf(described.editions, exportName)
  throw refusal(resident.name, `Its version is unknown. ${describe(described.error)}`)
}

/** Orders go on coming while the sandbox works. */
function checkStillWanted({ residents, bundles }: Kernel, agent: Resident, signed: Signed): void {
  const id = idOf(agent)
  const { name, ending, owner } = residents.require(id)
  const launch = signedLaunch.read(signed)
  if (ending) throw refusal(name, 'It is being ended.')
  // This is also what keeps an earlier upgrade from being played again.
  if (launch.signedAt <= signedLaunch.read(residents.launches.require(id)).signedAt)
    throw refusal(name, 'A later upgrade or renewal has reached it first.')
  if (!bundles.isComplete(bundleIdOf(launch.bundle, owner)))
    throw refusal(name, 'The new code was collected before it could run. Try again.', 'timeout')
}

function swap(core: Kernel, agent: Resident, launch: Signed, state: string): void {
  const { residents, credits } = core
  const id = idOf(agent)
  const { name, owner } = agent
  const heldBytes = credits.statement(owner).bytes
  const { counts } = residents.relaunch(id, launch)
  residents.putState(id, state)
  // A recovery tells the newest copy by its turns. Having had none means that it has not started.
  if (counts.turns > 0) residents.patch(id, { counts: { ...counts, turns: counts.turns + 1 } })
  weigh(core, residents.require(id))
  credits.charge(owner, { storage: credits.storagePrice(state.length) })
  const excess = credits.statement(owner).bytes > heldBytes ? credits.excess(owner) : undefined
  if (excess !== undefined) throw refusal(name, excess)
}

function pay({ credits, policy, tasks }: Kernel, { owner }: Resident, busyMs: number): void {
  tasks.run(() => credits.charge(owner, { cpu: busyMs * policy.credits.prices.cpuMs }))
}
