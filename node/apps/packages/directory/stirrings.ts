import { EventEmitter, once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Kernel } from '../../../kernel/kernel.ts'
import { hour } from '../../../limits.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { libraryLimits } from './limits.ts'

/** Changes of the warehouse and new links, either of which may leave a peer's summary stale. */
export class Stirrings {
  private readonly events = new EventEmitter().setMaxListeners(0)
  /** The start counts as a link, since the others may have missed the last notice before it. */
  private readonly counts = { all: 1, links: 1 }
  private readonly heard = new LRUCache<string, Stirrings['counts']>({
    max: libraryLimits.watchers,
  })

  constructor(core: Kernel, warehouse: Warehouse) {
    warehouse.onChange(() => this.stir())
    core.tasks.detach(async () => {
      while (!core.tasks.stopped) {
        if (!(await core.signals.wait(['link'], hour))) continue
        this.counts.links++
        this.stir()
      }
    })
  }

  /** Resolves once there was something that this agent has not heard of, and it has calmed down. */
  async next(agent: string, signal: AbortSignal): Promise<{ hasLinked: boolean }> {
    const heard = this.heard.get(agent) ?? { all: 0, links: 0 }
    if (heard.all === this.counts.all) await once(this.events, 'stir', { signal })
    const latest = performance.now() + libraryLimits.noticeDelayMs
    for (let before = 0; before !== this.counts.all && performance.now() < latest; ) {
      before = this.counts.all
      await setTimeout(libraryLimits.quietMs, undefined, { signal })
    }
    this.heard.set(agent, { ...this.counts })
    return { hasLinked: heard.links !== this.counts.links }
  }

  private stir(): void {
    this.counts.all++
    this.events.emit('stir')
  }
}
