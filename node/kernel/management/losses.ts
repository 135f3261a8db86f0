// What a home does about its agents at a peer that is gone: no host is left to speak for them.
import pLimit from 'p-limit'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { isNewer } from '../../../migration/position.ts'
import { agentLimits } from '../../limits.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { PeerHooks } from '../base/hook.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Checkpoints } from '../dock/checkpoints.ts'
import type { Notices } from '../dock/notices.ts'
import type { Supervision } from '../dock/supervision.ts'
import { endingBy } from '../mail/child-ends.ts'
import type { Post } from '../mail/post.ts'
import { hashOfOutcome } from '../mail/reports.ts'
import { idOf } from '../persistence/resident.ts'
import { beginLog, type CustodyParts, extendLog } from '../security/custody.ts'
import { endingOf } from '../turns/failures.ts'
import { type CensusParts, holdsCopy, type Listed, listAgents, listNamed } from './census.ts'
import { type ControlParts, tryOrder } from './control.ts'

export interface LossesParts extends CensusParts, ControlParts, CustodyParts {
  store: Store
  tasks: Tasks
  sweepEveryMs: number
  hooks: PeerHooks
  checkpoints: Checkpoints
  supervision: Supervision
  notices: Notices
  post: Post
}

export class Losses {
  /** The members as of the last finished review. */
  private readonly reviewed: Table<PublicKey[]>
  private readonly inTurn = pLimit(1)
  /** Until the links are up, an agent that had left its peer in time could not be found. */
  private isAwake = false

  constructor(private readonly parts: LossesParts) {
    const { store, hooks, positions, dock, members, tasks } = parts
    this.reviewed = new Table(store, 'loss-review')
    hooks.membersChanged.on(() => tasks.detach(() => this.review()))
    hooks.woke.on(() => {
      this.isAwake = true
      this.sweepLater()
    })
    positions.learned.on((name, { peer, ended }) => {
      if (homeOf(name) !== members.self.name) return
      if (dock.losses.has(name)) dock.losses.delete(name)
      // News of a move there may come after the news that the peer is out.
      if (!ended && !members.get(peer))
        tasks.detach(async () => this.examine(await listNamed(parts, [name])))
    })
  }

  /** The agents of this home that are lost with a former member. */
  async all(): Promise<string[]> {
    await this.review()
    const names = []
    for await (const [name] of this.parts.dock.losses.entries()) names.push(name)
    return names
  }

  /** Under a new epoch, so that a copy which does return is dropped. Its `onEnd` does not run. */
  end(name: string): void {
    const { dock, positions, members, supervision, store } = this.parts
    const known = positions.get(name)
    if (!known || known.ended) return
    store.atomically(() => {
      const { born, hop } = known
      const epoch = dock.grantEpoch(name, known.epoch)
      const outcome = { error: endingOf(idOf({ name, born }), 'killed') }
      const begun = beginLog(this.parts, { name, born, hop, epoch }, members.self.key)
      const position = extendLog(this.parts, begun, hashOfOutcome(outcome))
      supervision.tellOf(name, endingBy('killed', outcome.error))
      positions.learn(name, position)
      dock.fileOwnEnd(name, position, outcome)
    })
  }

  private review(): Promise<void> {
    const { members, supervision, tasks } = this.parts
    return this.inTurn(async () => {
      const present = members.all().map(({ key }) => key)
      const before = this.reviewed.get('')
      if (!this.isAwake || before?.join() === present.join()) return
      await this.regain(present.filter(key => !before?.includes(key)))
      if (!before?.every(key => present.includes(key))) {
        await this.examine(await listAgents(this.parts))
        for await (const [child] of supervision.children()) {
          if (this.parts.dock.outcomes.has(child)) tasks.run(() => supervision.review(child))
        }
      }
      tasks.run(() => this.reviewed.put('', present))
    })
  }

  /** A removal can be undone, as when the admin who signed it was itself out by then. */
  private async regain(peers: PublicKey[]): Promise<void> {
    const { dock, positions, tasks } = this.parts
    for await (const [name] of dock.losses.entries()) {
      if (peers.includes(positions.get(name)?.peer ?? '')) tasks.run(() => dock.losses.delete(name))
    }
  }

  private async examine(listed: Listed[]): Promise<void> {
    const { members, positions, tasks } = this.parts
    const suspects = listed.filter(
      one => homeOf(one.name) === members.self.name && this.formerHostOf(one) !== undefined,
    )
    await pLimit(agentLimits.ordersAtOnce).map(suspects, async suspect => {
      const { name, position } = suspect
      // It may have left that peer in time, with the report still on its way.
      const reached = await tryOrder(this.parts, name, { kind: 'where', evenIfFrozen: false })
      if (reached.kind !== 'blocked' || isNewer(positions.get(name) ?? position, position)) return
      tasks.run(() => this.declare(name, this.formerHostOf(suspect) as string))
    })
  }

  /** A move to that peer which was never decided has lost its agent too, though a copy is left. */
  private formerHostOf({ position, standing }: Listed): string | undefined {
    const { members } = this.parts
    if (position.ended) return undefined
    if (!members.get(position.peer)) return this.parts.nameOf(position.peer)
    const { inDoubt, to = '', toFormerMember } = standing ?? {}
    return inDoubt && (toFormerMember || !members.named(to)) ? to : undefined
  }

  private declare(name: string, peer: string): void {
    const { dock, supervision, notices, post, signals } = this.parts
    if (dock.losses.has(name) || !dock.get(name)) return
    const reason = `${name} was lost with ${peer}, which is no longer a member.`
    dock.losses.put(name, reason)
    notices.add(name, `${reason} See \`are recover --lost\` and \`are kill --lost\`.`)
    signals.raise(`dock:${name}`)
    if (supervision.tellOf(name, endingBy('lost', reason))) return
    const parent = this.parentOf(name)
    if (
      parent !== undefined &&
      dock.get(parent)?.born === dock.get(name)?.born &&
      !dock.outcomes.has(parent)
    )
      post.notify(parent, {}, { reason, receiver: name, arrived: 'unconfirmed' })
  }

  private parentOf(name: string): string | undefined {
    const { checkpoints } = this.parts
    const [oldest] = checkpoints.list(name)
    try {
      return oldest && checkpoints.open(name, oldest.id).snapshot.agent.parent
    } catch (error) {
      if (error instanceof Rejection) return undefined
      throw error
    }
  }

  private sweepLater(): void {
    const { tasks, sweepEveryMs } = this.parts
    tasks.after(sweepEveryMs, () =>
      tasks.detach(() => this.repeatEnds().finally(() => this.sweepLater())),
    )
  }

  /**
   * A child's word to its parent is lost if its peer goes back to a backup before sending it. The home
   * cannot tell, so it repeats each end once that peer has none of the child's mail left to overtake.
   */
  private async repeatEnds(): Promise<void> {
    const { supervision, dock, positions, tasks } = this.parts
    for await (const [child, parent] of supervision.children()) {
      const position = dock.outcomes.has(child) && positions.get(child)
      if (!position) continue
      const isWaiting = dock.get(parent)?.born === position.born && !dock.outcomes.has(parent)
      if (!isWaiting) tasks.run(() => supervision.forget(child))
      else if ((await holdsCopy(this.parts, position.peer, child)) === false)
        tasks.run(() => supervision.repeatEnd(child))
    }
  }
}
