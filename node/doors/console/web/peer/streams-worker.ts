// A browser opens only six connections to a peer, for all its tabs together. So the tabs share this
// worker, which holds one connection for each endless stream however many of them follow it.
import { AreError, messageOf } from '../../../../errors.ts'
import { call, type ProgressOf, SignedOut } from './api.ts'

export interface Streams {
  news: ProgressOf<'news'>
  traffic: ProgressOf<'sniff'>
  hops: ProgressOf<'sniff'>
}

export type Request = { id: number; stream?: keyof Streams; token?: string }

export type Delivery =
  | { id: number; progress: Streams[keyof Streams] }
  | { id: number; failure: string; isSignedOut: boolean }

interface Follower {
  port: MessagePort
  id: number
}

interface Shared {
  followers: Set<Follower>
  closing: AbortController
  /** What one who joins late has to know of all that came before. */
  summary?: Streams[keyof Streams]
}

/** Many heartbeats, since a busy peer is not a dead one. */
const silenceMs = 20_000

const open = new Map<string, Shared>()

addEventListener('connect', event => {
  const port = (event as MessageEvent).ports[0] as MessagePort
  const leavers = new Map<number, () => void>()
  port.onmessage = ({ data: { id, stream, token = '' } }: MessageEvent<Request>) => {
    if (stream) leavers.set(id, join(stream, token, { port, id }))
    else {
      leavers.get(id)?.()
      leavers.delete(id)
    }
  }
})

/** Returns how to leave. */
function join(stream: keyof Streams, token: string, follower: Follower): () => void {
  const key = `${stream} ${token}`
  const shared = open.get(key) ?? { followers: new Set(), closing: new AbortController() }
  const close = (): void => {
    shared.closing.abort()
    if (open.get(key) === shared) open.delete(key)
  }
  shared.followers.add(follower)
  if (shared.summary) follower.port.postMessage({ id: follower.id, progress: shared.summary })
  if (!open.has(key)) {
    open.set(key, shared)
    read(stream, token, shared).catch(error => {
      close()
      const isSignedOut =
        error instanceof SignedOut || (error instanceof AreError && error.code === 'forbidden')
      tell(shared, { failure: messageOf(error), isSignedOut })
    })
  }
  return () => {
    shared.followers.delete(follower)
    if (shared.followers.size === 0) close()
  }
}

async function read(stream: keyof Streams, token: string, shared: Shared): Promise<void> {
  const { signal } = shared.closing
  if (stream !== 'news') {
    const onProgress = (progress: Streams['traffic']): void => {
      const { coverage } = progress
      if (coverage) shared.summary = { traffic: [], dropped: 0, coverage }
      tell(shared, { progress })
    }
    return call('sniff', stream === 'hops' ? { only: 'hops' } : {}, { token, signal, onProgress })
  }
  const watch = (): ReturnType<typeof setTimeout> =>
    setTimeout(() => shared.closing.abort(), silenceMs)
  let watchdog = watch()
  const onProgress = (progress: Streams['news']): void => {
    clearTimeout(watchdog)
    watchdog = watch()
    shared.summary = { changed: [] }
    tell(shared, { progress })
  }
  await call('news', {}, { token, signal, onProgress }).finally(() => clearTimeout(watchdog))
}

function tell({ followers }: Shared, delivery: object): void {
  for (const { port, id } of followers) port.postMessage({ id, ...delivery })
}
