import { workerAddress } from '../workers.ts'
import { SignedOut, tokenKey } from './api.ts'
import type { Delivery, Request, Streams } from './streams-worker.ts'

const { port } = new SharedWorker(workerAddress('streams'), { type: 'module' })
const listeners = new Map<number, (delivery: Delivery) => void>()
let lastId = 0

const ask = (request: Request): void => port.postMessage(request)

port.onmessage = ({ data }: MessageEvent<Delivery>) => listeners.get(data.id)?.(data)

// The worker is not told when a tab closes.
addEventListener('pagehide', () => {
  for (const id of listeners.keys()) ask({ id })
})
addEventListener('pageshow', ({ persisted }) => persisted && location.reload())

/** Follows a stream together with the other tabs. Resolves when `signal` aborts, and else rejects. */
export function follow<Name extends keyof Streams>(
  stream: Name,
  signal: AbortSignal,
  onProgress: (progress: Streams[Name]) => void,
): Promise<void> {
  const id = ++lastId
  return new Promise<void>((resolve, reject) => {
    signal.addEventListener('abort', () => resolve())
    listeners.set(id, delivery => {
      if (signal.aborted) return
      if ('progress' in delivery) onProgress(delivery.progress as Streams[Name])
      else reject(new (delivery.isSignedOut ? SignedOut : Error)(delivery.failure))
    })
    ask({ id, stream, token: localStorage.getItem(tokenKey) ?? '' })
  }).finally(() => {
    listeners.delete(id)
    ask({ id })
  })
}
