// What two members compare before any frame passes between them. `base/history.ts` has the idea.
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Position } from '../../../migration/position.ts'
import type { Network } from '../../network/transport/network.ts'
import { Table } from '../../platform/store/table.ts'
import type { Audit } from '../base/audit.ts'
import type { Moment } from '../base/history.ts'
import type { PeerHooks } from '../base/hook.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Positions } from '../directory/positions.ts'
import type { Reporter } from '../mail/reporter.ts'
import { type AgentId, idOf } from '../persistence/resident.ts'
import { finishRollback, markRollback, type RestorationParts } from './restoration.ts'

export interface MeetingsParts extends RestorationParts {
  network: Network
  audit: Audit
  tasks: Tasks
  hooks: PeerHooks
  positions: Positions
  reporter: Reporter
  nameOf(peer: PublicKey): string
}

export class Meetings {
  /** The incarnation of each member that has been reminded of its agents. */
  private readonly reminded: Table<string>
  /** Members that have yet to be met since the peer went back. Each may know of the lost history. */
  private readonly behind = new Set<PublicKey>()
  private recovering: Promise<void> | undefined

  constructor(private readonly parts: MeetingsParts) {
    this.reminded = new Table(parts.store, 'reminded')
    parts.hooks.linkUp.on(peer => this.linkUp(peer))
    parts.positions.learned.on((name, position) => {
      // An agent that ends here is its ended copy by now, and is about to report.
      if (position.ended && !this.endedCopyAt(name, position)) this.remindOfEnd(name, position)
    })
  }

  /** After a restore the members' stamps are no news. */
  expectLostHistory(): void {
    for (const { key } of this.parts.members.all()) this.behind.add(key)
  }

  /**
   * Takes the stamp that a member shows. If the peer turns out to have gone back in time, it becomes
   * a restored one, and `hooks.wentBack` has fired before this resolves.
   */
  async meet(peer: PublicKey, stamp: Uint8Array | undefined): Promise<void> {
    const { history, store, counters, members } = this.parts
    while (this.recovering) await this.recovering
    const lost = history.lostMomentIn(peer, stamp)
    const isExpected = this.behind.delete(peer)
    if (lost) {
      counters.raise('processes', lost.processes)
      counters.raise('transfers', lost.transfers)
    }
    const isNews = lost && history.noteLost(lost) && !isExpected
    if (isNews) store.atomically(() => this.goBack(peer, lost))
    history.noteMet(peer)
    if (members.all().every(({ key }) => key === members.self.key || history.hasMet(key)))
      history.clearUnchecked()
    await this.recovering
  }

  private goBack(witness: PublicKey, lost: Moment): void {
    const { history, audit, members, hooks, clock } = this.parts
    const since = history.agreedUntil(witness)
    const reason = `${members.self.name} has gone back in time: ${this.parts.nameOf(witness)} knows of work that this home lacks. The home was put back from a copy or a snapshot, or another copy of it has run.`
    audit.record({ kind: 'rollback', peer: members.self.name, reason })
    const resumed = lost.start === history.start ? lost.start : undefined
    history.beginAnew()
    markRollback(this.parts, { since, foundAt: clock.date(), reason, resumed })
    this.expectLostHistory()
    this.behind.delete(witness)
    this.recovering = finishRollback(this.parts).finally(() => {
      this.recovering = undefined
      hooks.wentBack.emit()
    })
  }

  private linkUp(peer: PublicKey): void {
    const { network, tasks } = this.parts
    const incarnation = network.link(peer)?.incarnation
    if (incarnation === undefined || incarnation === (this.reminded.get(peer) ?? '0')) return
    tasks.detach(() => this.remind(peer, incarnation))
  }

  /** A home that has gone back has forgotten agents, moves and ends, and learns of them from the hosts. */
  private async remind(peer: PublicKey, incarnation: string): Promise<void> {
    const { positions, residents, reporter, audit, tasks } = this.parts
    const home = this.parts.nameOf(peer)
    for await (const name of positions.names()) {
      const position = homeOf(name) === home ? positions.get(name) : undefined
      if (!position || tasks.stopped) continue
      const copy = residents.get(idOf({ name, born: position.born }))
      if (position.ended) this.remindOfEnd(name, position)
      else if (copy) reporter.moved(name, residents.positionOf(copy))
      // The agent went down with the home's disk, and an older copy must not pass for it.
      else if (position.peer === peer) reporter.moved(name, position)
    }
    if (tasks.stopped || this.reminded.get(peer) === incarnation) return
    this.reminded.put(peer, incarnation)
    const reason = `${home} has gone back in time, or was restored from a backup.`
    audit.record({ kind: 'rollback', peer: home, reason })
  }

  /** Tells the home of an end at this peer, unless the outcome itself is still to be sent. */
  private remindOfEnd(name: string, position: Position): void {
    const { members, reporter } = this.parts
    const id = this.endedCopyAt(name, position)
    const isOnItsWay = id !== undefined && reporter.backlog(id) > 0
    if (position.peer === members.self.key && !isOnItsWay) reporter.moved(name, position)
  }

  private endedCopyAt(name: string, { born, epoch, hop }: Position): AgentId | undefined {
    const id = idOf({ name, born })
    const copy = this.parts.residents.get(id)
    return copy?.ended && copy.epoch === epoch && copy.hop === hop ? id : undefined
  }
}

/** What each of two live copies of a home tells its user. */
export function twinNotice(
  parts: Pick<MeetingsParts, 'members' | 'nameOf'>,
  member: PublicKey,
  self: 'earlier' | 'later',
): string {
  const [name, other] = [parts.members.self.name, parts.nameOf(member)]
  return self === 'earlier'
    ? `A second copy of the home of ${name} has called ${other}, and was refused.`
    : `Another copy of this home is already running as ${name}, and ${other} is linked with it, so this one has stopped working. To use this copy, stop the other for good, and start this one again. To add a machine, give it a new home with \`are up --join TOKEN\`. To check a backup, use \`are backup --verify FILE\`, which starts no peer.`
}
