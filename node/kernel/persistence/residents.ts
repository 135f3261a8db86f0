import type { Encoded } from '../../../agents/formats/turn.ts'
import { editionOf, signedLaunch } from '../../../crypto/launch.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { agentLimits } from '../../limits.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Signals } from '../base/signals.ts'
import type { Bundles } from './bundles.ts'
import { bundleIdOf } from './bundles.ts'
import { type Expiry, expiryUnder } from './expiry.ts'
import { type AgentId, type Bookkeeping, idOf, type Resident, type Traveller } from './resident.ts'

export interface ResidentsParts {
  store: Store
  clock: PeerClock
  signals: Signals
  bundles: Bundles
}

/** The registry of the agents at this peer. */
export class Residents {
  readonly states: Table<Encoded>
  readonly launches: Table<Signed>
  private readonly records: Table<Resident>
  private readonly places: Table<Position>
  private readonly totals: Table<number>

  constructor(private readonly parts: ResidentsParts) {
    this.records = new Table(parts.store, 'resident')
    this.states = new Table(parts.store, 'state')
    this.launches = new Table(parts.store, 'launch')
    this.places = new Table(parts.store, 'place')
    this.totals = new Table(parts.store, 'resident-total')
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

  expiryOf(resident: Resident): Expiry | undefined {
    if (resident.expiry || resident.expiresAt === undefined) return resident.expiry
    return expiryUnder(this.parts.clock, signedLaunch.read(this.launches.require(idOf(resident))))
  }

  putState(id: AgentId, state: Encoded): void {
    this.states.put(id, state)
    this.change(id, { stateBytes: state.length })
  }

  /** Puts the agent under a later launch of its own, whose bundle is here. */
  relaunch(id: AgentId, launch: Signed): Resident {
    const { bundles, clock } = this.parts
    const { bundle: oldBundle, exportName, expiry: counted } = this.require(id)
    const terms = signedLaunch.read(launch)
    const { bundle: hash, editions, expiresAt, maxHops } = terms
    const expiry = expiryUnder(clock, terms, counted)
    const bundle = bundleIdOf(hash, launch.signer)
    bundles.hold(bundle)
    bundles.release(oldBundle)
    this.launches.put(id, launch)
    const { version } = editionOf(editions, exportName)
    return this.change(id, { bundle, version, expiresAt, expiry, maxHops })
  }

  patch(id: AgentId, changes: Partial<Bookkeeping>): Resident {
    return this.change(id, changes)
  }

  // The next four are for the lifecycle alone. Other parts tell it what has happened.

  add(resident: Resident, launch: Signed): void {
    this.save(resident)
    this.launches.put(idOf(resident), launch)
    this.totals.put('', this.count + 1)
  }

  save(resident: Resident): void {
    const id = idOf(resident)
    this.records.put(id, resident)
    this.parts.signals.raise(`resident:${id}`)
  }

  place(id: AgentId, position: Position): void {
    this.places.put(id, position)
  }

  delete(id: AgentId): void {
    for (const table of [this.records, this.states, this.launches, this.places]) table.delete(id)
    this.totals.put('', this.count - 1)
    this.parts.signals.raise(`resident:${id}`)
  }

  private change(id: AgentId, changes: Partial<Resident>): Resident {
    const resident = { ...this.require(id), ...changes }
    this.save(resident)
    return resident
  }
}

/** The record of an agent that has just come to this peer, or was born here. */
export function recordOf(traveller: Traveller, launch: Signed, position: Position): Resident {
  const terms = signedLaunch.read(launch)
  return {
    ...traveller,
    epoch: position.epoch,
    hop: position.hop,
    owner: launch.signer,
    bundle: bundleIdOf(terms.bundle, launch.signer),
    version: editionOf(terms.editions, traveller.exportName).version,
    isJourney: editionOf(terms.editions, traveller.exportName).isJourney,
    expiresAt: terms.expiresAt,
    stationary: terms.stationary && terms.name === traveller.name,
    isScheduled: terms.scheduled && terms.name === traveller.name,
    isUngranted: terms.ungranted,
    maxHops: terms.maxHops,
    sealingKey: terms.sealingKey,
    stateBytes: 0,
    weight: 0,
    jobs: [],
    ended: false,
  }
}
