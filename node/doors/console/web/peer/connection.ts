// Signs in, and keeps the one stream of news open.
import { AreError } from '../../../../errors.ts'
import type { Subject } from '../../../api/operations/news.ts'
import { Observable } from '../observable.ts'
import { call, SignedOut, tokenKey } from './api.ts'

export interface Connection {
  state: 'connecting' | 'live' | 'down' | 'signed-out'
  reason?: string
}

/** `time` comes every few seconds, for what changes at other peers without news. */
export type Change = Subject | 'time' | 'everything'

export const connection = new Observable<Connection>({ state: 'connecting' })
export const changes = new Observable<Change[]>([])

const retryMs = 1500
const timeMs = 2500
/** Many heartbeats, since a busy peer is not a dead one. */
const silenceMs = 20_000

const reasons = {
  never: 'This browser is not signed in. Run this where the peer runs:',
  stale: 'The peer has restarted, or the session has ended. Run this to sign in again:',
  usedLink: 'That link has been used or has expired. Run this for a new one:',
  down: 'It has stopped or is stalled. Its agents are safe on its disk. Start it again with:',
}

let listening = new AbortController()

export function connect(): void {
  addEventListener('hashchange', () => void (location.hash.startsWith('#ticket=') && signIn()))
  addEventListener('storage', () => listen())
  // A browser opens only six connections to a peer, so hidden tabs give theirs up.
  document.addEventListener('visibilitychange', () => {
    if (document.hidden) listening.abort()
    else listen()
  })
  void signIn()
}

export async function signOut(): Promise<void> {
  listening.abort()
  await askForSession('DELETE', localStorage.getItem(tokenKey))
  localStorage.removeItem(tokenKey)
  listen()
}

async function signIn(): Promise<void> {
  const ticket = new URLSearchParams(location.hash.slice(1)).get('ticket')
  if (ticket === null) return listen()
  history.replaceState(null, '', location.pathname)
  const response = await askForSession('POST', encodeURIComponent(ticket))
  if (response?.ok) localStorage.setItem(tokenKey, (await response.json()).token)
  listen(response?.ok ? undefined : reasons.usedLink)
}

function askForSession(method: string, secret: string | null): Promise<Response | undefined> {
  const headers = { authorization: `Bearer ${secret}` }
  return fetch('/console/session', { method, headers }).catch(() => undefined)
}

function listen(whyOut?: string): void {
  listening.abort()
  listening = new AbortController()
  const { signal } = listening
  if (!localStorage.getItem(tokenKey)) {
    connection.set({ state: 'signed-out', reason: whyOut ?? reasons.never })
    return
  }
  followNews(signal).catch(error => {
    if (signal.aborted) return
    if (error instanceof SignedOut || (error instanceof AreError && error.code === 'forbidden'))
      connection.set({ state: 'signed-out', reason: whyOut ?? reasons.stale })
    else {
      connection.set({ state: 'down', reason: reasons.down })
      setTimeout(() => signal.aborted || listen(), retryMs)
    }
  })
}

async function followNews(leaving: AbortSignal): Promise<void> {
  const silence = new AbortController()
  let watchdog = setTimeout(() => silence.abort(), silenceMs)
  let timeToldAt: number | undefined
  const onProgress = ({ changed }: { changed: Change[] }): void => {
    clearTimeout(watchdog)
    watchdog = setTimeout(() => silence.abort(), silenceMs)
    if (connection.value.state !== 'live') connection.set({ state: 'live' })
    // Anything may have changed while no one listened.
    if (timeToldAt === undefined) changed.push('everything')
    if (performance.now() - (timeToldAt ?? -Infinity) >= timeMs) {
      changed.push('time')
      timeToldAt = performance.now()
    }
    changes.set(changed)
  }
  const signal = AbortSignal.any([leaving, silence.signal])
  await call('news', {}, { onProgress, signal }).finally(() => clearTimeout(watchdog))
}
