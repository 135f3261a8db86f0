import { setTimeout } from 'node:timers/promises'
import type { Signals, Topic } from '../../kernel/base/signals.ts'
import { second } from '../../limits.ts'
import { withAnySignal } from '../../platform/abort.ts'

/** Resolves with false if the time passes first. It looks each second whether the caller has gone. */
export async function waitUntil(
  { core, signal }: { core: { signals: Signals }; signal: AbortSignal },
  topic: Topic,
  holds: () => boolean | Promise<boolean>,
  timeoutMs = Infinity,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs
  for (;;) {
    const leftMs = deadline - performance.now()
    const changed = core.signals.wait([topic], Math.min(Math.max(leftMs, 0), second))
    if (await holds()) return true
    if (leftMs <= 0) return false
    await changed
    signal.throwIfAborted()
  }
}

/** Resolves with undefined if the time passes first. */
export async function within<T>(
  work: Promise<T>,
  timeoutMs: number | undefined,
  signal: AbortSignal,
): Promise<T | undefined> {
  const delayMs = Math.min(timeoutMs ?? Infinity, 2 ** 31 - 1)
  return withAnySignal([signal], over =>
    Promise.race([work, setTimeout(delayMs, undefined, { signal: over })]),
  )
}
