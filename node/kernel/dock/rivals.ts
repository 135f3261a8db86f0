// A peer that has gone back in time runs old copies of agents until it finds out, and those may move
// on. Every move is reported to the agent's home, so it is the home that sees both copies.
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Positions } from '../directory/positions.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import type { Post } from '../mail/post.ts'
import type { Report } from '../mail/reports.ts'
import { hadOf } from '../persistence/desks.ts'
import { idOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { lastOf } from '../security/custody.ts'
import type { Dock } from './dock.ts'

export interface RivalsParts {
  store: Store
  clock: Clock
  members: Members
  residents: Residents
  positions: Positions
  post: Post
  lifecycle: Lifecycle
  dock: Dock
}

/** Sees to it that, of two copies of an agent in one epoch, one goes on. */
export class Rivals {
  private readonly marks: Table<number>

  constructor(private readonly parts: RivalsParts) {
    this.marks = new Table(parts.store, 'rivals')
    parts.positions.learned.on((name, position, before) => {
      if (before) this.compare(name, position, before)
    })
  }

  /** For a home that has gone back itself, and so has forgotten moves of the agents up to that one. */
  suspectThrough(born: number): void {
    this.marks.put('suspected', born)
  }

  /** The travel log has just forked, and earlier reports may have been of either branch. */
  forked(name: string): void {
    const newest = this.parts.positions.get(name)
    if (newest) for (const { key } of this.parts.members.all()) this.tell(key, name, newest)
  }

  /** For each position that is reported to the home, once the directory has heard it. */
  reported(name: string, position: Position): void {
    const { dock, positions } = this.parts
    const newest = positions.get(name)
    if (!newest) return
    // An agent has one outcome, and someone may have read it.
    const docked = dock.get(name)
    const isOver = docked?.born === newest.born && docked.endedAt !== undefined && !newest.ended
    if (isOver) this.tell(newest.peer, name, newest, true)
    this.compare(name, newest, position)
  }

  /** What a host does on the home's word. */
  hear(from: PublicKey, { name, position, isOver }: Report & { kind: 'rival' }): void {
    const { members, positions, residents, lifecycle } = this.parts
    if (members.named(homeOf(name))?.key !== from || !positions.hear(from, name, position)) return
    const id = idOf({ name, born: position.born })
    const copy = residents.get(id)
    if (!copy || copy.ended || copy.stationary || copy.epoch !== position.epoch) return
    const isTie = copy.hop === position.hop && position.peer !== members.self.key
    if (isOver && !copy.transfer && copy.heldSince === undefined)
      lifecycle.tell(id, { kind: 'killed' })
    // The first of the two to ask gets a new epoch, which ends the other.
    else if (isOver || isTie)
      lifecycle.tell(id, { kind: 'doubted', since: lastOf(position).entry.at, hasRun: true })
  }

  private compare(name: string, newest: Position, other: Position): void {
    const { dock } = this.parts
    // A peer holds one copy, and news of a new epoch spreads by itself.
    if (newest.peer === other.peer || !dock.get(name)) return
    if (newest.born === other.born ? newest.epoch !== other.epoch : other.ended) return
    const isSuspect = other.born <= (this.marks.get('suspected') ?? 0)
    if (!isSuspect && !dock.trails.hasForked(name)) return
    const { signature } = lastOf(other).signed
    if (newest.log.some(entry => Buffer.compare(entry.signature, signature) === 0)) return
    this.tell(other.peer, name, newest)
    if (!isNewer(newest, other)) this.tell(newest.peer, name, other)
  }

  private tell(peer: PublicKey, name: string, position: Position, isOver?: true): void {
    const { members, post, clock } = this.parts
    const member = members.get(peer)
    if (!member) return
    const report: Report = { kind: 'rival', name, position, isOver }
    const expiresAt = clock.now() + mailLimits.expiryMs
    post.enqueueFromHad(hadOf(member.name), { report, expiresAt })
  }
}
