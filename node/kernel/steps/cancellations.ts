import type { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { callLimits, stepLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { Queues } from '../../platform/store/queues.ts'
import type { Store } from '../../platform/store/store.ts'
import type { Calls } from '../base/calls.ts'
import type { Tasks } from '../base/tasks.ts'
import { type cancellationSchema, cancelSteps } from './calls.ts'

type Cancellation = z.infer<typeof cancellationSchema>

export interface CancellationsParts {
  store: Store
  members: Members
  tasks: Tasks
  calls: Calls
}

/** Tells peers of the steps that no one waits for any more. It is stored, since they may be off. */
export class Cancellations {
  private readonly owed: Queues<Cancellation>
  private readonly sending = new Set<PublicKey>()

  constructor(private readonly parts: CancellationsParts) {
    this.owed = new Queues(parts.store, 'step-cancellation', () => 0)
  }

  add(peer: PublicKey, cancellation: Cancellation): void {
    this.owed.push(peer, cancellation)
    if (this.owed.length(peer) > stepLimits.owedCancellations) this.owed.shift(peer)
    this.parts.tasks.whenDurable(() => this.linkUp(peer))
  }

  async resume(): Promise<void> {
    for await (const peer of this.owed.names()) {
      if (this.parts.members.get(peer)) this.linkUp(peer)
      else this.owed.clear(peer)
    }
  }

  linkUp(peer: PublicKey): void {
    if (this.sending.has(peer) || this.owed.length(peer) === 0) return
    this.sending.add(peer)
    this.parts.tasks.detach(() => this.send(peer).finally(() => this.sending.delete(peer)))
  }

  private async send(peer: PublicKey): Promise<void> {
    const { calls, tasks } = this.parts
    for (
      let next = this.owed.first(peer);
      next && calls.canReach(peer);
      next = this.owed.first(peer)
    ) {
      const { head } = this.owed.span(peer)
      const answer = await calls.attempt(peer, cancelSteps, next)
      if (tasks.stopped) return
      if (!answer) {
        tasks.after(callLimits.timeoutMs, () => this.linkUp(peer))
        return
      }
      this.owed.remove(peer, head)
    }
  }
}
