import { LRUCache } from 'lru-cache'
import { second } from '../../../limits.ts'
import type { Clock } from '../../../platform/clock.ts'
import { fipaLimits } from '../limits.ts'

const everyone = '*'

/** A refilling allowance of messages for each source address, and one for all together. */
export class Throttle {
  /** When each allowance will be full again. */
  private readonly fullAt = new LRUCache<string, number>({ max: fipaLimits.throttledSources })

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  allows(source: string): boolean {
    return [source, everyone].every(key => this.owedMs(key) < fipaLimits.burstMs)
  }

  /** A large message counts as several. It is paid for afterwards, so that it can pass at all. */
  charge(source: string, sizeBytes: number, copies = 1): void {
    const messages = copies * Math.max(1, sizeBytes / fipaLimits.countedBytes)
    this.owe(source, (messages / fipaLimits.perSourcePerSecond) * second)
    this.owe(everyone, (messages / fipaLimits.perSecond) * second)
  }

  private owe(key: string, ms: number): void {
    this.fullAt.set(key, this.clock.now() + this.owedMs(key) + ms)
  }

  private owedMs(key: string): number {
    return Math.max(0, (this.fullAt.get(key) ?? 0) - this.clock.now())
  }
}
