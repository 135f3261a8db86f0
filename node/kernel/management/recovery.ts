import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { revisionOf, signedLaunch } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { isNewer, type Position, positionSchema } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { directoryLimits, hour } from '../../limits.ts'
import type { Audit } from '../base/audit.ts'
import { defineCall } from '../base/calls.ts'
import { noShift } from '../base/peer-clock.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Sightings } from '../directory/sightings.ts'
import type { Checkpoint, Checkpoints } from '../dock/checkpoints.ts'
import type { Dock } from '../dock/dock.ts'
import { remindHome } from '../lifecycle/resumption.ts'
import { revive, type SnapshotParts } from '../lifecycle/snapshot.ts'
import type { Reporter } from '../mail/reporter.ts'
import {
  type AgentId,
  agentNameSchema,
  idOf,
  isFrozen,
  type Resident,
} from '../persistence/resident.ts'
import { unrecorded } from '../persistence/visited.ts'
import { beginLog, type CustodyParts, openLog } from '../security/custody.ts'
import { census } from './census.ts'
import { type ControlParts, tryOrder } from './control.ts'
import type { Standing } from './inspection.ts'

export interface RecoveryParts extends ControlParts, CustodyParts, SnapshotParts {
  audit: Audit
  tasks: Tasks
  checkpoints: Checkpoints
  sightings: Sightings
  dock: Dock
  reporter: Reporter
}

const copySchema = z.object({ name: agentNameSchema, position: positionSchema })

/** A peer that holds a copy asks the home, which agrees only if it knows of no newer one. */
const claim = defineCall({
  name: 'claim',
  request: copySchema,
  answer: z.object({ granted: positionSchema.optional(), position: positionSchema.optional() }),
})

/** The home tells a peer to run its frozen copy under a new epoch. */
const thaw = defineCall({
  name: 'thaw',
  request: copySchema.extend({ granted: positionSchema }),
  answer: z.object({}),
})

/** Pointers are dated by other clocks than the one that dated the backup. */
const clockMarginMs = hour

interface Copy {
  position: Position
  standing: Standing
}

export interface Recovered {
  position: Position
  /** The checkpoint that it restarts from. Absent for a frozen copy. */
  checkpoint?: Checkpoint
}

/** Starts an agent again from a copy, under an epoch that makes every other copy end. */
export class Recovery {
  private readonly inquiries = new Set<AgentId>()

  constructor(private readonly parts: RecoveryParts) {
    const { calls, positions, dock } = parts
    calls.serve(claim, ({ name, position }, from) => {
      const known = positions.get(name)
      const isOurs = homeOf(name) === parts.members.self.name && position.peer === from
      const isNewest = positions.hear(from, name, position) && !(known && isNewer(known, position))
      if (!isOurs || !isNewest) return { position: known }
      if (!dock.register(name, position.born)) return { position: known }
      return { granted: this.grant(name, position, from) }
    })
    calls.serve(thaw, ({ name, position, granted }) => {
      const resident = parts.residents.get(idOf({ name, born: position.born }))
      if (
        !resident ||
        !isFrozen(resident) ||
        resident.hop !== position.hop ||
        resident.epoch >= granted.epoch
      ) {
        throw new AreError(
          'conflict',
          `${name} moved on while it was being recovered. Look again with \`are where\`.`,
        )
      }
      this.acceptEpoch(resident, granted)
      return {}
    })
  }

  /** The owner's word, given at the agent's home. With `checkpointId` it also rolls back a live agent. */
  async recover(name: string, checkpointId?: number): Promise<Recovered> {
    const { dock, positions, checkpoints, calls } = this.parts
    const reached = await tryOrder(this.parts, name, { kind: 'where', evenIfFrozen: false })
    const copies = await this.survey(name)
    const known = positions.get(name)
    // A restored home may hear only now that the name has passed on. Its copies are then another's.
    if (known && dock.get(name)) dock.register(name, known.born)
    const docked = dock.get(name)
    if (!known || !docked || (docked.endedAt !== undefined && !docked.isOutcomeLost)) {
      throw new AreError('conflict', `${name} has ended. \`are result ${name}\` shows how.`)
    }
    const stored = checkpoints.list(name)
    const checkpoint =
      checkpointId === undefined ? stored.at(-1) : stored.find(({ id }) => id === checkpointId)
    if (checkpointId === undefined) {
      if (reached.kind === 'found' || copies.some(copy => this.isOnItsWay(known, copy))) {
        const message = `${name} is not lost: ${this.parts.nameOf(known.peer)} has it. To roll it back all the same, pick a checkpoint with --from.`
        throw new AreError('conflict', message)
      }
      const [frozen] = copies
        .filter(({ standing }) => standing.held || standing.life === 'migrating')
        .sort((one, other) => compareAge(ageOf(other), ageOf(one)))
      if (frozen && (!checkpoint || compareAge(ageOf(frozen), checkpoint) >= 0)) {
        dock.reopen(name)
        const position = this.grant(name, known, frozen.position.peer)
        await calls.call(position.peer, thaw, {
          name,
          position: frozen.position,
          granted: position,
        })
        positions.learn(name, position)
        return { position }
      }
    }
    if (!checkpoint) {
      const message =
        checkpointId === undefined
          ? `No copy of ${name} is within reach. Try again when all members are back, or run it anew under another name.`
          : `${name} has no such checkpoint here. \`are checkpoints ${name}\` lists them.`
      throw new AreError('not-found', message)
    }
    return this.parts.store.atomically(() => {
      const isUndoing = checkpoints.goBackTo(name, checkpoint.id)
      if (!checkpoints.hasCode(name)) {
        const message = `This peer no longer has the code of ${name}. Run the same file with \`are run\` to bring it back, then try again.`
        throw new AreError('not-found', message)
      }
      const { launch, snapshot } = checkpoints.open(name, checkpoint.id)
      dock.reopen(name)
      const position = this.grant(name, known, this.parts.members.self.key)
      // A move that the copy was to make, and the agent did make, may lead to the lost peer.
      const detour = known.hop > checkpoint.hop ? undefined : snapshot.agent.detour
      // To undo an upgrade is not to have lost a peer, so the agent goes back to its work there.
      const host = isUndoing ? this.parts.members.named(checkpoint.peer) : undefined
      const agent = {
        ...snapshot.agent,
        detour: host && calls.canReach(host.key) ? host.name : detour,
      }
      const via = checkpoint.via ?? (known.hop > 0 ? [unrecorded] : [])
      revive(
        this.parts,
        { ...snapshot, agent },
        { launch, position, via, shift: checkpoint.shift ?? noShift },
      )
      remindHome(this.parts, idOf(agent))
      const revision = revisionOf(signedLaunch.read(launch))
      dock.trails.noteRevision(name, { ...position, revision })
      return { position, checkpoint }
    })
  }

  /** Asks, until every member has answered, whether a held copy has been overtaken. */
  inquire(id: AgentId): void {
    const { tasks, signals, residents } = this.parts
    if (this.inquiries.has(id)) return
    this.inquiries.add(id)
    tasks.detach(async () => {
      try {
        while (residents.get(id)?.heldSince !== undefined) {
          const linkUp = signals.wait(['link'], directoryLimits.inquiryRetryMs)
          await this.askEveryone(residents.require(id))
          if (residents.get(id)?.heldSince !== undefined) await linkUp
        }
      } finally {
        this.inquiries.delete(id)
      }
    })
  }

  private async askEveryone(held: Resident): Promise<void> {
    const { members, sightings, calls, positions, residents, tasks } = this.parts
    const { name, heldSince = 0 } = held
    const answers = await Promise.all(members.all().map(({ key }) => sightings.ask(key, name)))
    const position = this.claimFor(held)
    if (!position) return
    const home = members.named(homeOf(name))
    const isConclusive = answers.every(
      answer => answer && answer.completeSince < heldSince - clockMarginMs,
    )
    const isNewest = (): boolean => {
      const resident = residents.get(idOf(held))
      const isSame = resident?.heldSince !== undefined && resident.epoch === held.epoch
      return isSame && !isNewer(positions.get(name) ?? position, position)
    }
    if (!home || !isConclusive || !isNewest()) return
    const { granted, position: newer } =
      (await calls.attempt(home.key, claim, { name, position })) ?? {}
    positions.hear(home.key, name, newer)
    if (granted && isNewest()) tasks.run(() => this.takeGrant(home.name, idOf(held), granted))
  }

  /**
   * A later epoch that began at this peer, and never left it, ran on a disk that is gone, as in the
   * rehearsal of a restore. The held copy then stands in for it.
   */
  private claimFor(held: Resident): Position | undefined {
    const { residents, positions, members } = this.parts
    const copy = residents.get(idOf(held))
    const known = positions.get(held.name)
    const isHere = known?.born === held.born && known.peer === members.self.key && !known.ended
    return isHere && known.hop <= held.hop ? known : copy && residents.positionOf(copy)
  }

  /** After a false grant the copy stays held, and the inquiry goes on. */
  private takeGrant(home: string, id: AgentId, granted: Position): void {
    const resident = this.parts.residents.require(id)
    try {
      this.acceptEpoch(resident, granted)
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      const reason = `Refused a new epoch. ${error.message}`
      this.parts.audit.record({ kind: 'tampering', peer: home, agent: resident.name, reason })
    }
  }

  /** The home's signed word that the agent goes on at a peer, under a new epoch. */
  private grant(name: string, { born, epoch, hop }: Position, at: PublicKey): Position {
    return beginLog(
      this.parts,
      { name, born, hop, epoch: this.parts.dock.grantEpoch(name, epoch) },
      at,
    )
  }

  /** Throws a `Rejection` unless the home has signed the position for this copy. */
  private acceptEpoch(resident: Resident, granted: Position): void {
    const { lifecycle, members } = this.parts
    const id = idOf(resident)
    const { name, position } = openLog(members, granted.log)
    const { born, epoch, peer, log } = position
    const isGrant = log.length === 1 && peer === members.self.key && epoch > resident.epoch
    if (!isGrant || idOf({ name, born }) !== id) {
      throw new Rejection(`The home of ${resident.name} has not granted it a new epoch here.`)
    }
    lifecycle.tell(id, { kind: 'epochGranted', position, here: members.self.name })
  }

  private async survey(name: string): Promise<Copy[]> {
    const { members, calls, positions } = this.parts
    const ask = async (peer: PublicKey): Promise<Copy[]> => {
      const [entry] =
        (await calls.attempt(peer, census, [name], directoryLimits.seekTimeoutMs)) ?? []
      positions.hear(peer, name, entry?.position)
      const { copy } = entry ?? {}
      return copy?.position.peer === peer && positions.hear(peer, name, copy.position) ? [copy] : []
    }
    const copies = await Promise.all(members.all().map(({ key }) => ask(key)))
    return copies.flat()
  }

  /** A copy that is frozen for an ordinary move will run again by itself. */
  private isOnItsWay(known: Position, { position, standing }: Copy): boolean {
    const { calls, members } = this.parts
    const destination = members.named(standing.to ?? '')
    const isCutOff = !destination || standing.toFormerMember || !calls.canReach(destination.key)
    const isStuck = standing.held || (standing.inDoubt && isCutOff)
    return !isStuck && !isNewer(known, position)
  }
}

type Age = { epoch: number; turns: number }

const ageOf = ({ position, standing }: Copy): Age => ({
  epoch: position.epoch,
  turns: standing.turns,
})

const compareAge = (one: Age, other: Age): number =>
  one.epoch - other.epoch || one.turns - other.turns
