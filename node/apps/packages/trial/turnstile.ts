import { setTimeout } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import type { Core } from '../../../kernel/core.ts'
import { trialLimits } from './limits.ts'

/**
 * Lets one package at a time at each trial thread, and charges the time to the asker. Each owner
 * has one place in the line for each thread, so that none crowds out the others.
 */
export class Turnstile {
  private readonly threads = pLimit(trialLimits.threads)
  private readonly places = new Map<PublicKey, LimitFunction>()

  constructor(private readonly core: Core) {}

  pass<Result>(
    owner: PublicKey,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const place = this.places.get(owner) ?? pLimit(trialLimits.threads)
    this.places.set(owner, place)
    return place(async () => {
      await this.awaitCredit(owner, signal)
      return this.threads(() => {
        signal.throwIfAborted()
        return this.charged(owner, work)
      })
    })
  }

  private async awaitCredit(owner: PublicKey, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    const { credits } = this.core
    const waitMs = credits.waitMs(owner)
    if (waitMs === 0) return
    if (waitMs <= trialLimits.creditWaitMs) return setTimeout(waitMs, undefined, { signal })
    throw new AreError('forbidden', `The trial has stopped. ${credits.shortage(owner)}`)
  }

  private async charged<Result>(owner: PublicKey, work: () => Promise<Result>): Promise<Result> {
    const { credits, policy, tasks } = this.core
    const startedAt = performance.now()
    try {
      return await work()
    } finally {
      const services = (performance.now() - startedAt) * policy.credits.prices.cpuMs
      tasks.run(() => credits.charge(owner, { services }))
    }
  }
}
