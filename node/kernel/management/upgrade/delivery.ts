// Brings a signed upgrade from the home to the peer where the agent is.

import { signedBundle } from '../../../../crypto/bundle.ts'
import { revisionOf, signedLaunch } from '../../../../crypto/launch.ts'
import type { Position } from '../../../../migration/position.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { callLimits, upgradeLimits } from '../../../limits.ts'
import { isSilence } from '../../base/calls.ts'
import type { Checkpoints } from '../../dock/checkpoints.ts'
import type { Dock } from '../../dock/dock.ts'
import type { Bundles } from '../../persistence/bundles.ts'
import { ChunkSupply } from '../../persistence/chunk-supply.ts'
import type { ControlParts } from '../control.ts'
import { insist } from '../control.ts'
import { type UpgradeOrder, type UpgradeResult, upgradeHere } from './calls.ts'

export interface UpgradeDeliveryParts extends ControlParts {
  bundles: Bundles
  checkpoints: Checkpoints
  dock: Dock
}

type Verdict = UpgradeResult | { notNow: string }

export async function deliver(
  parts: UpgradeDeliveryParts,
  order: UpgradeOrder,
): Promise<UpgradeResult> {
  const { name } = order
  let isInDoubt = false
  const visit = (position: Position): Promise<Verdict | undefined> =>
    handTo(parts, position.peer, order).catch(error => {
      if (!isSilence(error)) throw error
      isInDoubt = true
      return undefined
    })
  const verdict = await insist(parts, name, () => parts.pursuit.reach(name, visit)).catch(error => {
    if (!isInDoubt || !isSilence(error)) throw error
    const message = `The upgrade may or may not have happened, and is safe to repeat. ${messageOf(error)}`
    throw new AreError('unreachable', message)
  })
  if ('notNow' in verdict) throw new AreError('timeout', verdict.notNow)
  await untilCheckpointed(parts, order, verdict)
  return verdict
}

/** Resolves with undefined if the agent is not at that peer. */
async function handTo(
  { calls, positions, bundles, dock }: UpgradeDeliveryParts,
  peer: string,
  order: UpgradeOrder,
): Promise<Verdict | undefined> {
  const supply = new ChunkSupply(bundles)
  for (let batch = new Map<string, Uint8Array>(); ; ) {
    const chunks = [...batch.values()]
    const answer = await calls.call(peer, upgradeHere, { ...order, chunks }, upgradeLimits.answerMs)
    const { position, lacking = [], result, notNow } = answer
    if (notNow !== undefined) return { notNow }
    const isProven = positions.hear(peer, order.name, position)
    if (result && result.outcome !== 'unchanged' && position && isProven) {
      const revision = revisionOf(signedLaunch.read(order.launch))
      dock.trails.noteRevision(order.name, { ...position, revision })
    }
    supply.noteSent(batch)
    batch = supply.next(signedBundle.read(order.bundle), lacking)
    if (result || batch.size === 0) return result
  }
}

/** The checkpoint of the upgrade is on its way, and from then on `are recover` starts the new code. */
async function untilCheckpointed(
  { signals, checkpoints }: UpgradeDeliveryParts,
  { name, launch }: UpgradeOrder,
  { outcome }: UpgradeResult,
): Promise<void> {
  const hasCome = (): boolean => {
    const kept = checkpoints.launchOf(name)
    return !kept || revisionOf(signedLaunch.read(kept)) >= revisionOf(signedLaunch.read(launch))
  }
  if (outcome !== 'unchanged') await signals.until(`dock:${name}`, hasCome, callLimits.timeoutMs)
}
