// Waiting on signals that outlive the wait. Node's own means leak on those: `AbortSignal.any` leaves
// an entry in each source for good, and `addEventListener`'s option `signal` forgets to remove
// listeners when several wait at once.

/** Runs work with a signal that aborts when any of these does, and also once the work is over. */
export async function withAnySignal<T>(
  sources: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T> | T,
): Promise<T> {
  const either = new AbortController()
  const follow = (): void => {
    const aborted = sources.find(source => source?.aborted)
    if (aborted) either.abort(aborted.reason)
  }
  for (const source of sources) source?.addEventListener('abort', follow)
  follow()
  try {
    return await work(either.signal)
  } finally {
    for (const source of sources) source?.removeEventListener('abort', follow)
    either.abort()
  }
}

/** Rejects as soon as the signal aborts, though the work goes on. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const abort = (): void => reject(signal.reason)
    signal.addEventListener('abort', abort)
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort))
  })
}
