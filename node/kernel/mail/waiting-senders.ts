import { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { mailLimits } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import { type Calls, defineCall } from '../base/calls.ts'
import type { Signals } from '../base/signals.ts'
import type { Tasks } from '../base/tasks.ts'
import { type AgentId, agentNameSchema, nameOf } from '../persistence/resident.ts'
import type { Inboxes } from './inboxes.ts'
import { reaches } from './letter.ts'

export interface WaitingSendersParts {
  tasks: Tasks
  signals: Signals
  calls: Calls
  inboxes: Inboxes
}

const sendersPerCall = 1000

/** Says only that it is worth offering the mail again. */
export const room = defineCall({
  name: 'room',
  request: z.object({
    receiver: agentNameSchema,
    senders: z.array(z.string()).max(sendersPerCall),
  }),
  answer: z.object({}),
})

/** The senders that one inbox has turned away, the earliest first. */
interface Queue {
  /** Their last message, which has that number in the inbox, has yet to be read. */
  unread: Map<AgentId, { peer: PublicKey; number: number }>
  ready: Map<AgentId, PublicKey>
  /** The places that have come free since senders were last called. */
  freed: number
  cancelReminder?: Cancel
}

/**
 * Calls one sender for each message that is read, so that a crowd costs no more than its mail. It is
 * kept in memory: a sender offers its mail again whenever the link to this peer goes down or comes up.
 */
export class WaitingSenders {
  private readonly queues = new Map<AgentId, Queue>()

  constructor(private readonly parts: WaitingSendersParts) {
    parts.inboxes.shrunk.on((id, count) => this.free(id, count))
    parts.inboxes.cleared.on(id => this.dismiss(id))
  }

  /** Returns whether the sender will be called. */
  add(id: AgentId, sender: AgentId, peer: PublicKey): boolean {
    const queue: Queue = this.queues.get(id) ?? { unread: new Map(), ready: new Map(), freed: 0 }
    queue.unread.delete(sender)
    queue.ready.delete(sender)
    if (queue.unread.size + queue.ready.size >= mailLimits.waitingSenders) return false
    const { inboxes } = this.parts
    const number = inboxes.lastNumberOf(id, sender)
    if (number > inboxes.readCount(id)) queue.unread.set(sender, { peer, number })
    else queue.ready.set(sender, peer)
    this.queues.set(id, queue)
    return true
  }

  linkDown(lost: PublicKey): void {
    for (const { unread, ready } of this.queues.values()) {
      for (const [sender, { peer }] of unread) if (peer === lost) unread.delete(sender)
      for (const [sender, peer] of ready) if (peer === lost) ready.delete(sender)
    }
  }

  private free(id: AgentId, count: number): void {
    const queue = this.queues.get(id)
    if (!queue || count === 0) return
    if (queue.freed === 0) this.parts.tasks.detach(() => this.callNext(id, queue.freed))
    queue.freed += count
  }

  private callNext(id: AgentId, most: number): void {
    const { inboxes, tasks } = this.parts
    const queue = this.queues.get(id)
    if (!queue) return
    const { unread, ready } = queue
    queue.freed = 0
    queue.cancelReminder?.()
    const load = inboxes.load(id)
    if (reaches(load, mailLimits.fullInbox)) return
    // At half of a crowded inbox, a sender's next batch is worth a call.
    const isRoomy = !reaches(
      { letters: 2 * load.letters, bytes: 2 * load.bytes },
      mailLimits.crowdedInbox,
    )
    const read = inboxes.readCount(id)
    for (const [sender, { peer, number }] of unread) {
      if (!isRoomy && number > read) break
      unread.delete(sender)
      ready.set(sender, peer)
    }
    const called: [AgentId, PublicKey][] = []
    for (const next of ready) {
      if (called.length >= most) break
      called.push(next)
      ready.delete(next[0])
    }
    this.call(id, called)
    // Those who were called may have left, and then nothing more would be read.
    if (ready.size > 0)
      queue.cancelReminder = tasks.after(mailLimits.crowdedRetryMs, () =>
        this.callNext(id, 2 * most),
      )
    else if (unread.size === 0) this.queues.delete(id)
  }

  /** The agent has moved or ended, which its senders learn by trying. */
  private dismiss(id: AgentId): void {
    const queue = this.queues.get(id)
    if (!queue) return
    this.queues.delete(id)
    queue.cancelReminder?.()
    for (const [sender, { peer }] of queue.unread) queue.ready.set(sender, peer)
    this.call(id, [...queue.ready])
  }

  private call(id: AgentId, called: [AgentId, PublicKey][]): void {
    const { calls, tasks, signals } = this.parts
    for (const peer of new Set(called.map(([, peer]) => peer))) {
      const there = called.filter(([, at]) => at === peer).map(([sender]) => sender)
      tasks.detach(async () => {
        while (there.length > 0 && calls.canReach(peer)) {
          const senders = there.slice(0, sendersPerCall)
          if (await calls.attempt(peer, room, { receiver: nameOf(id), senders }))
            there.splice(0, sendersPerCall)
          else await signals.wait([], mailLimits.blockedRetryMs)
        }
      })
    }
  }
}
