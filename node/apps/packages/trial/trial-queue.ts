import { setTimeout } from 'node:timers/promises'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { FairLimit } from '../../../platform/fair-queue.ts'
import type { AppHost } from '../../app-host.ts'
import { trialLimits } from './limits.ts'

/** Shares the trial threads fairly between owners, and charges each for the time. */
export class TrialQueue {
  private readonly threads = new FairLimit<PublicKey>({ capacity: trialLimits.threads })

  constructor(private readonly host: AppHost) {}

  async run<Result>(
    owner: PublicKey,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    for (;;) {
      await this.awaitCredit(owner, signal)
      const done = await this.threads.run(owner, async () => {
        signal.throwIfAborted()
        // Work ahead in the queue may have spent the credit, and no one waits for more on a thread.
        if (this.host.credits.waitMs(owner) > 0) return undefined
        return { result: await this.charged(owner, work) }
      })
      if (done) return done.result
    }
  }

  private async awaitCredit(owner: PublicKey, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    const { credits } = this.host
    const waitMs = credits.waitMs(owner)
    if (waitMs === 0) return
    if (waitMs <= trialLimits.creditWaitMs) return setTimeout(waitMs, undefined, { signal })
    throw new AreError('forbidden', `The trial has stopped. ${credits.shortage(owner)}`)
  }

  private async charged<Result>(owner: PublicKey, work: () => Promise<Result>): Promise<Result> {
    const { credits, policy, tasks } = this.host
    const startedAt = performance.now()
    try {
      return await work()
    } finally {
      const services = (performance.now() - startedAt) * policy.credits.prices.cpuMs
      tasks.run(() => credits.charge(owner, { services }))
    }
  }
}
