import { z } from 'zod'
import { chunkBytes } from '../../../crypto/bundle.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { editionOf, revisionOf, signedLaunch } from '../../../crypto/launch.ts'
import { bytesSchema, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { type Signed, signedSchema } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { agentLimits, retentionLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { Queues } from '../../platform/store/queues.ts'
import type { Store } from '../../platform/store/store.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { Audit } from '../base/audit.ts'
import type { PeerClock, Shift } from '../base/peer-clock.ts'
import { decodeSnapshot, type Snapshot } from '../lifecycle/snapshot.ts'
import type { CheckpointLabel, Report } from '../mail/reports.ts'
import { type BundleId, type Bundles, bundleIdOf } from '../persistence/bundles.ts'
import type { Visited } from '../persistence/visited.ts'
import { verifyDescent } from '../security/verification.ts'
import type { Dock } from './dock.ts'

export interface CheckpointsParts {
  store: Store
  clock: PeerClock
  members: Members
  owner: Signer
  audit: Audit
  bundles: Bundles
  dock: Dock
  nameOf(peer: PublicKey): string
}

const copySchema = z.object({ launch: signedSchema, snapshot: bytesSchema })

const mostParts = agentLimits.snapshotBytes / chunkBytes

export interface Checkpoint extends Omit<CheckpointLabel, 'clock'> {
  id: number
  sizeBytes: number
  /** Where its sender had been, and the peer that delivered it. Those of earlier releases lack it. */
  via?: Visited
  /** From the host's times to the home's. */
  shift?: Shift
}

interface Shelf {
  /** The home keeps the code too, or a checkpoint would be of no use. */
  bundle: BundleId
  checkpoints: Checkpoint[]
  /** The one copy of earlier code: it lets the owner undo the last `static upgrade`. */
  former?: { launch: Signed; checkpoint: Checkpoint }
}

/** Copies of agents, kept at their home because they must outlive the peer that ran them. */
export class Checkpoints {
  private readonly shelves: Table<Shelf>
  private readonly copies: Table<Uint8Array>
  /** The newest launch of each, which a renewal or an upgrade replaces. */
  private readonly launches: Table<Signed>
  private readonly chunks: Queues<Uint8Array>

  constructor(private readonly parts: CheckpointsParts) {
    this.shelves = new Table(parts.store, 'checkpoints')
    this.launches = new Table(parts.store, 'checkpoint-launch')
    this.copies = new Table(parts.store, 'checkpoint')
    this.chunks = new Queues(parts.store, 'checkpoint-part', part => part.length)
  }

  receive(
    name: string,
    report: Report & { kind: 'checkpoint' },
    from: Position,
    via: Visited,
  ): void {
    const { label, part, parts, bytes } = report
    if (bytes.length > chunkBytes || parts > mostParts) {
      throw new Rejection(`Refused a checkpoint of ${name} that is larger than any agent.`)
    }
    if (label.cause === 'launch' && this.list(name).some(({ cause }) => cause === 'launch')) {
      // A copy that goes on under a new epoch sends again what it had not seen confirmed.
      if (label.epoch < from.epoch) return
      throw new Rejection(`Refused a checkpoint that claims to be a second launch of ${name}.`)
    }
    if (part === 0) this.chunks.clear(name)
    if (part !== this.chunks.length(name)) return
    if (part + 1 < parts) {
      this.chunks.push(name, bytes)
      return
    }
    const copy = Buffer.concat([...this.chunks.from(name), bytes])
    this.chunks.clear(name)
    const id = (this.list(name).at(-1)?.id ?? -1) + 1
    const shelf = this.shelfFor(name, decodeCopy(copy).launch, label, from)
    const { clock, ...shown } = label
    const shift = clock && this.parts.clock.shiftFrom(from.peer, clock)
    const all = [...shelf.checkpoints, { ...shown, shift, id, sizeBytes: copy.length, via }]
    this.copies.put(keyOf(name, id), copy)
    // Periodic copies never push out the launch, or one that the agent asked for.
    const [dropped] = all
      .filter(checkpoint => checkpoint.cause === label.cause)
      .slice(0, label.cause === 'latest' ? -1 : -retentionLimits.checkpoints)
    if (dropped) this.copies.delete(keyOf(name, dropped.id))
    this.shelves.put(name, { ...shelf, checkpoints: all.filter(kept => kept !== dropped) })
  }

  /** The oldest first. */
  list(name: string): Checkpoint[] {
    const { former, checkpoints = [] } = this.shelves.get(name) ?? {}
    return former ? [former.checkpoint, ...checkpoints] : checkpoints
  }

  /** A home that was restored from a backup lacks the code of the agents that it launched since. */
  hasCode(name: string): boolean {
    return this.parts.bundles.isComplete(this.shelves.require(name).bundle)
  }

  /**
   * If that copy is from before an upgrade, gives up the later code and its copies, and returns true.
   * The limits stay as they were last renewed.
   */
  goBackTo(name: string, id: number): boolean {
    const { former } = this.shelves.require(name)
    if (former?.checkpoint.id !== id) return false
    const { expiresAt, lifetime, maxHops, signedAt } = signedLaunch.read(
      this.launches.require(name),
    )
    const terms = { ...signedLaunch.read(former.launch), expiresAt, lifetime, maxHops, signedAt }
    const copy = this.copies.require(keyOf(name, id))
    const shelf = this.replaceShelf(name, signedLaunch.sign(this.parts.owner, terms))
    this.copies.put(keyOf(name, id), copy)
    const { beforeUpgrade: _, ...checkpoint } = former.checkpoint
    this.shelves.put(name, { ...shelf, checkpoints: [checkpoint] })
    return true
  }

  launchOf(name: string): Signed | undefined {
    return this.launches.get(name)
  }

  keepLaunch(name: string, launch: Signed): void {
    if (this.shelves.has(name)) this.launches.put(name, launch)
  }

  /** Throws a `Rejection` if the host that sent the copy put another agent into it. */
  open(name: string, id: number): { launch: Signed; snapshot: Snapshot } {
    const launch = this.launches.require(name)
    const snapshot = decodeSnapshot(decodeCopy(this.copies.require(keyOf(name, id))).snapshot)
    const terms = signedLaunch.open(launch)
    if (snapshot.agent.name !== name || snapshot.agent.born !== terms.born) {
      throw new Rejection(`Checkpoint ${id} holds another agent than ${name}.`)
    }
    verifyDescent(terms, snapshot.agent, snapshot.backlog.urgent)
    return { launch, snapshot }
  }

  clear(name: string): void {
    this.chunks.clear(name)
    const shelf = this.shelves.get(name)
    if (!shelf) return
    for (const { id } of this.list(name)) this.copies.delete(keyOf(name, id))
    this.shelves.delete(name)
    this.launches.delete(name)
    this.parts.bundles.release(shelf.bundle)
    if (shelf.former) this.parts.bundles.release(bundleOf(shelf.former.launch))
  }

  /** A shelf holds the copies of one code, since a state fits no other. New code clears it. */
  private shelfFor(name: string, launch: Signed, label: CheckpointLabel, from: Position): Shelf {
    const { dock, audit, members } = this.parts
    const terms = signedLaunch.open(launch)
    const revision = revisionOf(terms)
    const kept = this.launches.get(name)
    const step = kept ? revision - revisionOf(signedLaunch.read(kept)) : 0
    const isRestored = from.epoch > (dock.trails.revisionOf(name)?.epoch ?? 0)
    if ((step < 0 && !isRestored) || dock.trails.rollbackIn(name, { ...label, revision }))
      throw new Rejection(`Refused a checkpoint of ${name} with code from before an upgrade.`)
    if (step > 0 && terms.upgrade?.agent !== name)
      throw new Rejection(`Refused a checkpoint of ${name} with the code of another agent.`)
    const shelf =
      (step === 0 && this.shelves.get(name)) ||
      this.replaceShelf(name, launch, step > 0 ? this.formerOf(name) : undefined)
    dock.trails.noteRevision(name, { ...from, revision })
    // The host has made an entry of its own.
    if (step < 0 || (step > 0 && label.peer !== members.self.name)) {
      // A child's class is not known here.
      const { version } = editionOf(terms.name === name ? terms.editions : [], terms.exportName)
      const upgraded = version === undefined ? 'Upgraded.' : `Upgraded to version ${version}.`
      const reason = step > 0 ? upgraded : 'Went on from a copy that is older than its upgrade.'
      audit.record({ kind: 'upgrade', peer: this.parts.nameOf(from.peer), agent: name, reason })
    }
    return shelf
  }

  private formerOf(name: string): Shelf['former'] {
    const { former, checkpoints } = this.shelves.require(name)
    const checkpoint = checkpoints.at(-1)
    return checkpoint?.beforeUpgrade ? { launch: this.launches.require(name), checkpoint } : former
  }

  private replaceShelf(name: string, launch: Signed, former?: Shelf['former']): Shelf {
    const { dock, members, bundles } = this.parts
    const terms = signedLaunch.open(launch)
    if (launch.signer !== members.self.owner || terms.born !== dock.get(name)?.born) {
      throw new Rejection(`A checkpoint of ${name} carries the launch of another agent.`)
    }
    const copy = former && this.copies.require(keyOf(name, former.checkpoint.id))
    for (const held of former ? [launch, former.launch] : [launch]) bundles.hold(bundleOf(held))
    this.clear(name)
    if (former && copy) this.copies.put(keyOf(name, former.checkpoint.id), copy)
    this.launches.put(name, launch)
    return { bundle: bundleOf(launch), checkpoints: [], former }
  }
}

function bundleOf(launch: Signed): BundleId {
  return bundleIdOf(signedLaunch.read(launch).bundle, launch.signer)
}

function decodeCopy(bytes: Uint8Array): z.infer<typeof copySchema> {
  return unpack(bytes, copySchema, 'The checkpoint')
}
