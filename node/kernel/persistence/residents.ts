import type { Encoded } from '../../../agents/formats/turn.ts'
import { editionOf, signedLaunch } from '../../../crypto/launch.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { agentLimits } from '../../limits.ts'
import { Table } from '../../platform/store/table.ts'
import type { Kernel } from '../kernel.ts'
import { checkTransition, storedLifeOf } from '../lifecycle/life.ts'
import { bundleIdOf } from './bundles.ts'
import { type AgentId, idOf, type Resident, type Traveller } from './resident.ts'

/** The registry of the agents at this peer. */
export class Residents {
  readonly states: Table<Encoded>
  readonly launches: Table<Signed>
  private readonly records: Table<Resident>
  private readonly places: Table<Position>
  private readonly totals: Table<number>

  constructor(private readonly core: Kernel) {
    this.records = new Table(core.store, 'resident')
    this.states = new Table(core.store, 'state')
    this.launches = new Table(core.store, 'launch')
    this.places = new Table(core.store, 'place')
    this.totals = new Table(core.store, 'resident-total')
  }

  get count(): number {
    return this.totals.get('') ?? 0
  }

  get isFull(): boolean {
    return this.count >= agentLimits.residents
  }

  get(id: AgentId): Resident | undefined {
    return this.records.get(id)
  }

  require(id: AgentId): Resident {
    return this.records.require(id)
  }

  async *all(): AsyncIterable<Resident> {
    for await (const [, resident] of this.records.entries()) yield resident
  }

  positionOf(resident: Resident): Position {
    return this.places.require(idOf(resident))
  }

  /** Records that the agent has arrived, has a new epoch, or has ended. */
  place(resident: Resident, position: Position): void {
    this.places.put(idOf(resident), position)
    this.core.positions.learn(resident.name, position)
  }

  putState(id: AgentId, state: Encoded): void {
    this.states.put(id, state)
    this.patch(id, { stateBytes: state.length })
  }

  /** Brings the owner's account up to date with what the agent stores, and returns the growth. */
  weigh(resident: Resident): number {
    const { credits, inboxes, outboxes, timers, backlog } = this.core
    const id = idOf(resident)
    if (!credits.budgetOf(resident.owner)) return 0
    const mailBytes = inboxes.load(id).bytes + outboxes.total(id).bytes
    const weight =
      agentLimits.recordBytes +
      resident.stateBytes +
      (resident.conversationBytes ?? 0) +
      mailBytes +
      timers.bytes(id) +
      backlog.bytes(id)
    if (weight === resident.weight) return 0
    this.patch(id, { weight })
    credits.occupy(resident.owner, { bytes: weight - resident.weight })
    return weight - resident.weight
  }

  /** Takes in an agent, in place of any older copy. The caller adds its state, mail and timers. */
  add(traveller: Traveller, launch: Signed, position: Position): Resident {
    const id = idOf(traveller)
    const terms = signedLaunch.read(launch)
    const bundle = bundleIdOf(terms.bundle, launch.signer)
    this.core.bundles.hold(bundle)
    this.remove(id)
    const resident: Resident = {
      ...traveller,
      epoch: position.epoch,
      hop: position.hop,
      owner: launch.signer,
      bundle,
      version: editionOf(terms.editions, traveller.exportName).version,
      expiresAt: terms.expiresAt,
      stationary: terms.stationary && terms.name === traveller.name,
      isScheduled: terms.scheduled && terms.name === traveller.name,
      maxHops: terms.maxHops,
      sealingKey: terms.sealingKey,
      stateBytes: 0,
      weight: 0,
      jobs: [],
      ended: false,
    }
    this.records.put(id, resident)
    this.launches.put(id, launch)
    this.totals.put('', this.count + 1)
    this.core.credits.occupy(resident.owner, { agents: 1 })
    this.place(resident, position)
    this.core.scheduler.wake(id)
    return resident
  }

  /** Puts the agent under a later launch of its own, whose bundle is here. */
  relaunch(id: AgentId, launch: Signed): Resident {
    const { bundles } = this.core
    const { bundle: oldBundle, exportName } = this.require(id)
    const { bundle: hash, editions, expiresAt, maxHops } = signedLaunch.read(launch)
    const bundle = bundleIdOf(hash, launch.signer)
    bundles.hold(bundle)
    bundles.release(oldBundle)
    this.launches.put(id, launch)
    const { version } = editionOf(editions, exportName)
    return this.patch(id, { bundle, version, expiresAt, maxHops })
  }

  patch(id: AgentId, changes: Partial<Resident>): Resident {
    const before = this.require(id)
    const after = { ...before, ...changes }
    checkTransition(before.name, storedLifeOf(before), storedLifeOf(after))
    this.records.put(id, after)
    this.core.signals.raise(`resident:${id}`)
    return after
  }

  /** Drops this peer's copy of an agent once a newer one is known. */
  supersede(name: string, known: Position, newer: Position): void {
    const resident = this.get(idOf({ name, born: known.born }))
    if (!resident || !isNewer(newer, this.positionOf(resident))) return
    // An ended agent still owes its last mail, unless it was recovered meanwhile.
    if (resident.ended && (newer.born > resident.born || newer.epoch === resident.epoch)) return
    // The newer copy was here and went down with the old disk, so this one is the best that is left.
    const wasLostHere = !newer.ended && newer.peer === this.core.members.self.key
    if (resident.heldSince !== undefined && wasLostHere) return
    if (!resident.transfer)
      this.core.log.warn({ agent: name }, 'Dropped a copy that is out of date')
    this.remove(idOf(resident))
  }

  remove(id: AgentId): void {
    const resident = this.get(id)
    if (!resident) return
    const { core } = this
    core.transfers.close(resident)
    core.departures.forget(id)
    core.courier.halt(id)
    core.jobs.abort(id)
    core.streaks.forget(id)
    for (const part of [
      core.inboxes,
      core.outboxes,
      core.timers,
      core.conversations,
      core.backlog,
    ]) {
      part.clear(id)
    }
    for (const table of [this.records, this.states, this.launches, this.places]) table.delete(id)
    this.totals.put('', this.count - 1)
    core.credits.occupy(resident.owner, { agents: -1, bytes: -resident.weight })
    core.bundles.release(resident.bundle)
    core.positions.keepPointer(resident.name)
    core.scheduler.wake(id)
    core.signals.raise(`resident:${id}`)
  }
}
