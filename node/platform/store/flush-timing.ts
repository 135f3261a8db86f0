import { storeLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../clock.ts'

/** Decides when the open batch goes to disk. A sync costs more than a short wait for company. */
export class FlushTiming {
  private readonly expected = new Set<object>()
  private timer: { delayMs: number; cancel: Cancel } | undefined
  private isAwaited = false
  private isSoon = false

  constructor(
    private readonly clock: Clock,
    private readonly flush: () => void,
  ) {}

  /** The batch has content, and the disk is free. */
  request(isAwaited: boolean): void {
    this.isAwaited ||= isAwaited
    if (this.isAwaited) this.lookSoon()
    else this.fireWithin(storeLimits.unawaitedMs)
  }

  /** More writes are on their way. The result says that they have been made. */
  expect(): () => void {
    const token = {}
    this.expected.add(token)
    return () => {
      if (this.expected.delete(token) && this.isAwaited) this.lookSoon()
    }
  }

  private lookSoon(): void {
    if (this.isSoon) return
    this.isSoon = true
    this.clock.soon(() => {
      this.isSoon = false
      if (!this.isAwaited) return
      if (this.expected.size === 0) this.fire()
      else this.fireWithin(storeLimits.lingerMs)
    })
  }

  private fireWithin(delayMs: number): void {
    if (this.timer && this.timer.delayMs <= delayMs) return
    this.timer?.cancel()
    this.timer = { delayMs, cancel: this.clock.after(delayMs, () => this.fire()) }
  }

  private fire(): void {
    this.timer?.cancel()
    this.timer = undefined
    this.isAwaited = false
    // What has missed one batch is slow, and holds up no other.
    this.expected.clear()
    this.flush()
  }
}
