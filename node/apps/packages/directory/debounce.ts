import { EventEmitter, once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { libraryLimits } from './limits.ts'

/** A burst of changes to the warehouse, such as one `are add`, is announced in one notice. */
export class DebouncedChanges {
  private readonly events = new EventEmitter()
  /** The start counts as a change, since the others may have missed the last notice before it. */
  private count = 1
  private announced = 0

  constructor(...sources: { onChange(listener: () => void): unknown }[]) {
    for (const source of sources)
      source.onChange(() => {
        this.count++
        this.events.emit('change')
      })
  }

  /** Resolves once the warehouse has changed since the last call, and has become quiet. */
  async next(signal: AbortSignal): Promise<void> {
    if (this.announced === this.count) await once(this.events, 'change', { signal })
    const latest = performance.now() + libraryLimits.noticeDelayMs
    for (let before = 0; before !== this.count && performance.now() < latest; ) {
      before = this.count
      await setTimeout(libraryLimits.quietMs, undefined, { signal })
    }
    this.announced = this.count
  }
}
