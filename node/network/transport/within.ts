import type { Clock } from '../../platform/clock.ts'

/** Waits for the work, but no longer than the limit. Says whether it finished. */
export function within(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(limitMs, () => resolve(false))
    work.then(() => resolve(true), reject).finally(cancel)
  })
}
