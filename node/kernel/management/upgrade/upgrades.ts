// The host's side of `are upgrade`, up to the turn that carries it out.

import { isDeepStrictEqual } from 'node:util'
import { agentApiVersion } from '../../../../agents/formats/turn.ts'
import { bundleHashOf, signedBundle } from '../../../../crypto/bundle.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { editionOf, signedLaunch } from '../../../../crypto/launch.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { AreError } from '../../../errors.ts'
import { upgradeLimits } from '../../../limits.ts'
import type { Cancel } from '../../../platform/clock.ts'
import { isSilence } from '../../base/calls.ts'
import type { Signals } from '../../base/signals.ts'
import type { Positions } from '../../directory/positions.ts'
import { type BundleId, bundleIdOf, excessOf, sizeOfBundle } from '../../persistence/bundles.ts'
import { type AgentId, idOf, isFrozen, type Resident } from '../../persistence/resident.ts'
import type { Authority } from '../../security/authority.ts'
import type { Scheduler } from '../../turns/scheduler.ts'
import { isStillHere } from '../../turns/turn.ts'
import { type UpgradeAnswer, type UpgradeOrder, type UpgradeResult, upgradeHere } from './calls.ts'
import { refusal } from './rules.ts'
import type { UpgradeTurnParts } from './turn.ts'
import { runUpgrade } from './turn.ts'

export interface UpgradesParts extends UpgradeTurnParts {
  authority: Authority
  signals: Signals
  positions: Positions
  scheduler: Scheduler
}

interface Waiting {
  order: UpgradeOrder
  /** Set once its turn has begun. */
  result?: Promise<UpgradeResult | undefined>
}

/** None of this is stored. An order that a crash takes away has changed nothing, and is given again. */
export class Upgrades {
  private readonly waiting = new Map<AgentId, Waiting>()
  /** The agents whose new code is on its way. They take turns, but do not leave. */
  private readonly holds = new Map<AgentId, Cancel>()
  private lastRevision = 0

  constructor(private readonly parts: UpgradesParts) {
    parts.calls.serve(upgradeHere, (order, from) => this.receive(order, from))
  }

  /** The time, so that a home that was restored from a backup gives no number twice. */
  nextRevision(after: number): number {
    const now = Math.floor(this.parts.clock.date())
    this.lastRevision = Math.max(now, after + 1, this.lastRevision + 1)
    return this.lastRevision
  }

  isHeld(id: AgentId): boolean {
    return this.holds.has(id)
  }

  isDue(id: AgentId): boolean {
    return this.waiting.has(id)
  }

  /** The scheduler calls this in place of the agent's next turn. */
  async run(resident: Resident): Promise<void> {
    const id = idOf(resident)
    const waiting = this.waiting.get(id)
    if (!waiting) return
    waiting.result = runUpgrade(this.parts, resident, waiting.order)
    this.parts.signals.raise(`resident:${id}`)
    // Whoever gave the order hears of a refusal.
    await Promise.allSettled([waiting.result])
    this.waiting.delete(id)
  }

  private receive(order: UpgradeOrder, from: PublicKey): UpgradeAnswer | Promise<UpgradeAnswer> {
    const { residents, positions, authority } = this.parts
    const { name } = order
    const launch = signedLaunch.open(order.launch)
    const id = idOf({ name, born: launch.born })
    const resident = residents.get(id)
    if (!resident || resident.ended || isFrozen(resident)) return { position: positions.get(name) }
    authority.checkOwner(resident, { from })
    this.verify(resident, order)
    const position = residents.positionOf(resident)
    const bundle = bundleIdOf(launch.bundle, resident.owner)
    if (bundle === resident.bundle) {
      const { version = 0 } = editionOf(launch.editions, resident.exportName)
      return { position, result: { version, fromVersion: version, outcome: 'unchanged' } }
    }
    const objection = this.objectionTo(resident, order, bundle)
    if (objection !== undefined) throw refusal(name, objection)

    const lacking = this.take(resident, order).slice(0, upgradeLimits.chunksPerCall)
    this.holds.get(id)?.()
    this.holds.delete(id)
    if (lacking.length > 0) {
      this.hold(id)
      return { position, lacking }
    }
    return this.queue(resident, { ...order, chunks: [] }).then(
      // It may have left since, and the home must learn at which hop its code changed.
      result => ({ position: result ? position : positions.get(name), result }),
      error => (isSilence(error) ? { position, notNow: error.message } : Promise.reject(error)),
    )
  }

  private verify(resident: Resident, order: UpgradeOrder): void {
    const old = signedLaunch.read(this.parts.residents.launches.require(idOf(resident)))
    const launch = signedLaunch.read(order.launch)
    signedBundle.open(order.bundle)
    const isSound =
      [order.launch, order.bundle].every(({ signer }) => signer === resident.owner) &&
      bundleHashOf(order.bundle) === launch.bundle &&
      launch.upgrade?.agent === resident.name &&
      (['name', 'exportName', 'args', 'sealingKey', 'stationary'] as const).every(
        field => launch[field] === old[field],
      )
    if (!isSound)
      throw new Rejection(`The upgrade was not signed for ${resident.name} by its owner.`)
  }

  private objectionTo(resident: Resident, order: UpgradeOrder, id: BundleId): string | undefined {
    const { bundles, credits, members } = this.parts
    const { api } = signedLaunch.read(order.launch)
    const manifest = signedBundle.read(order.bundle)
    const excess = excessOf(manifest)
    const old = bundles.manifest(resident.bundle)
    if (api > agentApiVersion)
      return `The new code needs version ${api} of the agent API. Upgrade ARE at ${members.self.name}.`
    if (excess !== undefined) return `The new code is too large: ${excess}.`
    if (order.keepsResources && !isDeepStrictEqual(manifest.resources, old.resources))
      return 'Its home no longer has its resources. Give them again with --resource.'
    const bytes = bundles.isHeld(id) ? 0 : sizeOfBundle(manifest) - sizeOfBundle(old)
    const excessHeld = bytes > 0 ? credits.excess(resident.owner, { bytes }) : undefined
    return credits.shortage(resident.owner) ?? excessHeld
  }

  /** Stores the order's chunks, and returns those that are still lacking. */
  private take({ owner }: Resident, { bundle, chunks }: UpgradeOrder): string[] {
    const { bundles, credits } = this.parts
    const id = bundles.register(bundle)
    for (const chunk of chunks) {
      bundles.putChunk(hashOf(chunk), chunk)
      credits.charge(owner, { storage: credits.storagePrice(chunk.length) })
    }
    return bundles.lacking(id)
  }

  private hold(id: AgentId): void {
    const release = (): void => {
      this.holds.delete(id)
      this.parts.scheduler.wake(id)
    }
    this.holds.set(id, this.parts.tasks.after(upgradeLimits.holdMs, release))
  }

  private async queue(resident: Resident, order: UpgradeOrder): Promise<UpgradeResult | undefined> {
    const { signals, scheduler, members } = this.parts
    const id = idOf(resident)
    const earlier = this.waiting.get(id)
    if (earlier && bundleHashOf(earlier.order.bundle) !== bundleHashOf(order.bundle)) {
      const message = `Another upgrade of ${order.name} is under way. Try again when it is over.`
      throw new AreError('timeout', message)
    }
    const waiting = earlier ?? { order }
    this.waiting.set(id, waiting)
    scheduler.wake(id)
    const hasGone = (): boolean => !isStillHere(this.parts, resident)
    const isDecided = (): boolean => waiting.result !== undefined || hasGone()
    await signals.until(`resident:${id}`, isDecided, upgradeLimits.waitMs)
    if (waiting.result) return waiting.result
    if (this.waiting.get(id) === waiting) this.waiting.delete(id)
    if (hasGone()) return undefined
    throw refusal(
      order.name,
      `It got no turn at ${members.self.name} in time. Try again.`,
      'timeout',
    )
  }
}
