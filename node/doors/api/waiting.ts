import { setTimeout } from 'node:timers/promises'
import type { Signals, Topic } from '../../kernel/base/signals.ts'
import { second } from '../../limits.ts'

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
  const over = new AbortController()
  const delayMs = Math.min(timeoutMs ?? Infinity, 2 ** 31 - 1)
  const late = setTimeout(delayMs, undefined, { signal: AbortSignal.any([signal, over.signal]) })
  return Promise.race([work, late]).finally(() => over.abort())
}
