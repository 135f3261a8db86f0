import type { Tasks } from './tasks.ts'

/**
 * What has changed, as `kind` or `kind:name`. The kernel raises `link`; `position`, `sighted`, `pursued`
 * and `dock` with an agent's name; `resident` with an agent's id; `link` with a peer's key; and `room`
 * with a sender and its receiver. Applications add their own kinds.
 */
export type Topic = string

/** Wakes whoever waits for a change. A signal says only that it is worth looking again. */
export class Signals {
  private readonly waiters = new Map<Topic, Set<() => void>>()
  private listeners: ((topic: Topic) => void)[] = []

  constructor(private readonly tasks: Tasks) {}

  raise(topic: Topic): void {
    for (const wake of this.waiters.get(topic) ?? []) wake()
    for (const listen of this.listeners) listen(topic)
  }

  /** Hears every signal, until the result is called. */
  overhear(listen: (topic: Topic) => void): () => void {
    this.listeners.push(listen)
    return () => {
      this.listeners = this.listeners.filter(other => other !== listen)
    }
  }

  /** Resolves with false if the time ran out or `until` settled first. */
  wait(topics: Topic[], timeoutMs: number, until?: Promise<unknown>): Promise<boolean> {
    return new Promise(resolve => {
      const finish = (raised: boolean): void => {
        cancel()
        for (const topic of topics) {
          const waiters = this.waiters.get(topic)
          if (waiters?.delete(wake) && waiters.size === 0) this.waiters.delete(topic)
        }
        resolve(raised)
      }
      const wake = (): void => finish(true)
      const giveUp = (): void => finish(false)
      const cancel = this.tasks.after(timeoutMs, giveUp)
      until?.then(giveUp, giveUp)
      for (const topic of topics) {
        this.waiters.set(topic, (this.waiters.get(topic) ?? new Set()).add(wake))
      }
    })
  }

  /** Resolves with false if the condition does not hold in time. */
  async until(topic: Topic, holds: () => boolean, timeoutMs: number): Promise<boolean> {
    if (holds()) return true
    let isLate = false
    const cancel = this.tasks.after(timeoutMs, () => {
      isLate = true
      this.raise(topic)
    })
    while (!isLate && !holds()) await this.wait([topic], timeoutMs)
    cancel()
    return holds()
  }
}
