import pLimit, { type LimitFunction } from 'p-limit'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Position } from '../../../migration/position.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Calls } from '../base/calls.ts'
import type { History } from '../base/history.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Signals } from '../base/signals.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Positions } from '../directory/positions.ts'
import type { Pursuit, Reached } from '../directory/pursuit.ts'
import { isDesk } from '../persistence/desks.ts'
import { isOutside } from '../persistence/outsiders.ts'
import { type AgentId, isFrozen, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { visitedBy } from '../persistence/visited.ts'
import { isStranger } from '../security/access.ts'
import { deliver } from './delivery.ts'
import type { Intake } from './inboxes.ts'
import { originOf, reaches, type Sender } from './letter.ts'
import type { Outboxes } from './outboxes.ts'
import { never } from './outboxes.ts'
import type { Post } from './post.ts'
import { room } from './waiting-senders.ts'

export interface CourierParts {
  clock: PeerClock
  members: Members
  blockedRetryMs: number
  tasks: Tasks
  signals: Signals
  calls: Calls
  history: History
  residents: Residents
  positions: Positions
  pursuit: Pursuit
  outboxes: Outboxes
  post: Post
  scheduler: { wake(id: AgentId): void }
}

/** The delivery of one route's mail, for as long as there is any and its sender is not frozen. */
interface Run {
  sender: AgentId
  receiver: string
  /** False while it waits to try again. */
  isActive: boolean
  isHalted: boolean
  retryMs: number
  /** The receiver has said that there is room, since the last batch left. */
  isCalled: boolean
  stopWaiting?: () => void
  expiry?: { at: number; cancel: Cancel }
}

type Answer = Intake & { isQueued?: boolean | undefined }

type Progress = 'progress' | 'crowded' | { queuedAt: PublicKey }

/** Takes mail from outboxes to its receivers, one confirmed batch after another. */
export class Courier {
  private readonly runs = new Map<AgentId, Map<string, Run>>()
  private readonly active = new Map<AgentId, number>()
  private readonly lanes = new Map<PublicKey, LimitFunction>()

  constructor(private readonly parts: CourierParts) {
    parts.calls.serve(room, ({ receiver, senders }) => {
      for (const sender of senders) {
        const run = this.runs.get(sender)?.get(receiver)
        if (run) run.isCalled = true
        parts.signals.raise(`room:${sender} ${receiver}`)
      }
      return {}
    })
  }

  /** Whether some of the sender's mail is on its way right now. */
  isBusy(sender: AgentId): boolean {
    return this.active.has(sender)
  }

  /** A delay lets letters that are in no hurry share a batch. */
  dispatch(sender: AgentId, receiver: string, delayMs = 0): void {
    const { tasks, signals } = this.parts
    const runs = this.runs.get(sender) ?? new Map<string, Run>()
    const run = runs.get(receiver) ?? {
      sender,
      receiver,
      isActive: false,
      isHalted: false,
      isCalled: false,
      retryMs: mailLimits.firstRetryMs,
    }
    if (runs.has(receiver)) this.watchExpiry(run)
    else {
      this.runs.set(sender, runs.set(receiver, run))
      this.setActive(run, true)
      tasks.detach(async () => {
        try {
          await this.work(run, delayMs)
        } catch (error) {
          // Mail must not stall for good behind one fault.
          await signals.wait([], mailLimits.blockedRetryMs)
          this.end(run)
          this.dispatch(sender, receiver)
          throw error
        }
      })
    }
  }

  resume(sender: AgentId): void {
    for (const receiver of this.parts.outboxes.receivers(sender)) this.dispatch(sender, receiver)
  }

  /** Answers that come later are ignored. The receivers' filters absorb what is then sent twice. */
  halt(sender: AgentId): void {
    for (const run of this.runs.get(sender)?.values() ?? []) this.end(run)
  }

  /** Sets every alarm anew. */
  watchExpiries(): void {
    for (const run of [...this.runs.values()].flatMap(runs => [...runs.values()])) {
      run.expiry?.cancel()
      run.expiry = undefined
      this.watchExpiry(run)
    }
  }

  private async work(run: Run, delayMs: number): Promise<void> {
    const { outboxes, pursuit, signals } = this.parts
    const { sender, receiver } = run
    for (;;) {
      if (delayMs > 0 && outboxes.length(sender, receiver) < mailLimits.batch.letters) {
        await signals.wait([], delayMs)
      }
      if (run.isHalted || !outboxes.route(sender, receiver) || !this.senderOf(sender)) break
      const { lastSeq } = outboxes.total(sender)
      const atOnce = this.mustPause(run) ? 'crowded' : this.deliverHere(run)
      if (!run.isHalted) this.watchExpiry(run)
      const reached: Reached<Progress> = atOnce
        ? { kind: 'found', value: atOnce }
        : await pursuit.reach(receiver, position => this.offer(run, position))
      if (run.isHalted) return
      if (reached.kind === 'ended' || reached.kind === 'unknown') {
        // Later letters get a pursuit of their own: their receiver may just have been launched.
        this.parts.post.fail(sender, receiver, lastSeq, this.explain(receiver, reached.kind))
      } else if (reached.kind === 'blocked' || reached.value === 'crowded') {
        const isBlocked = reached.kind === 'blocked'
        const longestMs = isBlocked ? this.parts.blockedRetryMs : mailLimits.crowdedRetryMs
        run.retryMs = Math.min(run.retryMs * 2, longestMs)
        this.setActive(run, false)
        await signals.wait(['link', `position:${receiver}`, `sighted:${receiver}`], run.retryMs)
        this.setActive(run, !run.isHalted)
        continue
      } else if (reached.kind === 'found' && typeof reached.value === 'object') {
        await this.awaitRoom(run, reached.value.queuedAt)
      }
      run.retryMs = mailLimits.firstRetryMs
      this.changed(sender)
    }
    this.end(run)
  }

  private async awaitRoom(run: Run, peer: PublicKey): Promise<void> {
    const { sender, receiver } = run
    if (run.isCalled) return
    this.setActive(run, false)
    const ended = Promise.withResolvers<void>()
    run.stopWaiting = ended.resolve
    const topics = [`room:${sender} ${receiver}`, `link:${peer}`, `position:${receiver}`]
    await this.parts.signals.wait(topics, Infinity, ended.promise)
    this.setActive(run, !run.isHalted)
  }

  /**
   * Mail for this peer leaves its outbox in the write that takes it in, so it needs no pursuit and no
   * note that it was tried. Gives undefined if it must go the long way.
   */
  private deliverHere(run: Run): Progress | undefined {
    const { outboxes, positions, members, calls, post, clock } = this.parts
    const { sender: id, receiver: name } = run
    const position = positions.get(name)
    if (position?.peer !== members.self.key || position.ended || isOutside(name)) return undefined
    const sender = this.senderOf(id)
    if (!sender || outboxes.route(id, name)?.tried) return undefined
    post.expire(id, name, clock.now())
    const letters = outboxes.batch(id, name)
    const last = letters.at(-1)
    if (!last) return 'progress'
    run.isCalled = false
    const answer = calls.callHere(deliver, { to: { name, born: position.born }, sender, letters })
    if (run.isHalted) return 'progress'
    return answer.kind === 'taken' ? this.confirm(run, position.peer, last.seq, answer) : undefined
  }

  private offer(run: Run, position: Position): Promise<Progress | undefined> {
    const lane = this.lanes.get(position.peer) ?? pLimit(mailLimits.batchesPerPeer)
    this.lanes.set(position.peer, lane)
    return lane(() => this.sendBatch(run, position))
  }

  private async sendBatch(run: Run, { peer, born }: Position): Promise<Progress | undefined> {
    const { outboxes, calls, positions, post, clock, tasks } = this.parts
    const { sender: id, receiver: name } = run
    const sender = run.isHalted || tasks.stopped ? undefined : this.senderOf(id)
    if (!sender) return 'progress'
    post.expire(id, name, clock.now())
    let { tried } = outboxes.route(id, name) ?? {}
    if (tried && tried.born > born) return undefined
    if (tried && tried.born < born) {
      post.fail(id, name, tried.through, `${name} ended, and a new agent has its name.`)
      tried = undefined
    }
    const letters = outboxes.batch(id, name)
    const last = letters.at(-1)
    if (!last) return 'progress'
    if (!calls.canReach(peer)) return undefined

    // Stored before the call leaves, so that no failure ever says "no" of a letter that arrived.
    const now = clock.now()
    const isRetry = letters.some(({ seq }) => seq <= (tried?.through ?? 0))
    const at = isRetry ? tried?.at : now
    outboxes.setTried(id, name, { born, through: Math.max(last.seq, tried?.through ?? 0), at })
    // Too long a time can only fail a letter, and too short a one could double it.
    const triedMsAgo = isRetry ? now + clock.timersLeadMs - (at ?? 0) : undefined
    run.isCalled = false
    const answer = await calls.attempt(peer, deliver, {
      to: { name, born },
      sender,
      letters,
      now: isOutside(name) ? now : undefined,
      triedMsAgo,
    })
    if (run.isHalted) return 'progress'
    if (!answer) return undefined
    outboxes.setTried(id, name, tried)
    if (answer.kind === 'elsewhere') {
      positions.hear(peer, name, answer.position)
      positions.hear(peer, sender.name, answer.sender)
      return run.isHalted ? 'progress' : undefined
    }
    return this.confirm(run, peer, last.seq, answer)
  }

  /** Takes out of the outbox what the receiver has dealt with, of a batch that ended with `lastSeq`. */
  private confirm(run: Run, peer: PublicKey, lastSeq: number, answer: Answer): Progress {
    const { outboxes, post } = this.parts
    const { sender: id, receiver: name } = run
    const waiting = outboxes.length(id, name)
    const through = Math.min(answer.through, lastSeq)
    if (answer.forgotten)
      post.fail(id, name, through, `The message is too old for ${name} to tell it from a repeat.`)
    else outboxes.takeThrough(id, name, through)
    this.changed(id)
    if (answer.forgotten || through === lastSeq) return 'progress'
    if (answer.isQueued) return { queuedAt: peer }
    // A receiver that took many is reading fast, and has room again soon.
    if (outboxes.length(id, name) < waiting - 1) run.retryMs = mailLimits.firstRetryMs / 2
    return 'crowded'
  }

  /** An agent that loops by mailing itself is slowed like one that loops by timer. */
  private mustPause({ sender, receiver }: Run): boolean {
    if (receiver !== nameOf(sender)) return false
    const all = this.parts.outboxes.total(sender)
    const own = this.parts.outboxes.load(sender, receiver)
    const others = { letters: all.letters - own.letters, bytes: all.bytes - own.bytes }
    return reaches(others, mailLimits.heavyOutbox)
  }

  private senderOf(id: AgentId): Sender | undefined {
    const name = nameOf(id)
    const { residents, members, history } = this.parts
    if (isDesk(name))
      return { name, born: 0, epoch: 0, owner: members.self.owner, origin: originOf(history.start) }
    const resident = residents.get(id)
    if (!resident || isFrozen(resident) || isStranger(members, resident)) return undefined
    const { born, epoch, owner } = resident
    const origin = originOf(history.start, resident.hop)
    return {
      name,
      born,
      epoch,
      owner,
      origin,
      visited: visitedBy(resident),
      position: residents.positionOf(resident),
    }
  }

  private explain(receiver: string, why: 'ended' | 'unknown'): string {
    if (why === 'ended') return `${receiver} has ended.`
    const home = homeOf(receiver)
    const hint = this.parts.members.named(home) ? '' : `: no peer is named ${home}`
    return `There is no agent ${receiver}${hint}.`
  }

  private watchExpiry(run: Run): void {
    const { outboxes, tasks, clock, post } = this.parts
    const { sender, receiver } = run
    const at = outboxes.route(sender, receiver)?.expiry.earliest
    if (at === undefined || at >= (run.expiry?.at ?? never)) return
    run.expiry?.cancel()
    const cancel = tasks.after(at - clock.now(), () => {
      run.expiry = undefined
      post.expire(sender, receiver, clock.now())
      this.changed(sender)
      if (!outboxes.route(sender, receiver)) run.stopWaiting?.()
      this.watchExpiry(run)
    })
    run.expiry = { at, cancel }
  }

  private setActive(run: Run, isActive: boolean): void {
    if (run.isActive === isActive) return
    run.isActive = isActive
    const count = (this.active.get(run.sender) ?? 0) + (isActive ? 1 : -1)
    if (count > 0) this.active.set(run.sender, count)
    else {
      this.active.delete(run.sender)
      this.changed(run.sender)
    }
  }

  private end(run: Run): void {
    if (run.isHalted) return
    run.isHalted = true
    run.stopWaiting?.()
    run.expiry?.cancel()
    const runs = this.runs.get(run.sender)
    if (runs?.delete(run.receiver) && runs.size === 0) this.runs.delete(run.sender)
    this.setActive(run, false)
  }

  private changed(sender: AgentId): void {
    if (!isDesk(nameOf(sender))) this.parts.scheduler.wake(sender)
    this.parts.signals.raise(`resident:${sender}`)
  }
}
