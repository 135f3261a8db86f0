// Signs in, and keeps the one stream of news open.
import type { Subject } from '../../../api/operations/news.ts'
import { dropAllDrafts } from '../drafts.ts'
import { Observable } from '../observable.ts'
import { SignedOut, tokenKey } from './api.ts'
import { follow } from './streams.ts'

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
const patienceMs = 5000

const reasons = {
  never: 'This browser is not signed in. Run this where the peer runs:',
  stale: 'The peer has restarted, or the session has ended. Run this to sign in again:',
  usedLink: 'That link has been used or has expired. Run this for a new one:',
  down: 'It is stalled, has stopped or cannot be reached from here. Its agents are safe on its disk.',
}

let listening = new AbortController()

export function connect(): void {
  addEventListener('hashchange', () => void (location.hash.startsWith('#ticket=') && signIn()))
  addEventListener('storage', ({ key }) => (key === tokenKey || key === null) && listen())
  document.addEventListener(
    'visibilitychange',
    () => document.hidden || changes.set(['everything']),
  )
  void signIn()
}

export async function signOut(): Promise<void> {
  const headers = { authorization: `Bearer ${localStorage.getItem(tokenKey)}` }
  const signal = AbortSignal.timeout(patienceMs)
  const response = await askForSession({ method: 'DELETE', headers, signal })
  if (!response?.ok)
    throw new Error('You are still signed in: the peer did not answer. Try again when it is back.')
  localStorage.removeItem(tokenKey)
  dropAllDrafts()
  listen()
}

/** The ticket stays in the address until the peer has answered, so a reload can try it again. */
async function signIn(): Promise<void> {
  const ticket = new URLSearchParams(location.hash.slice(1)).get('ticket')
  if (ticket === null) return listen()
  const headers = {
    authorization: `Bearer ${encodeURIComponent(ticket)}`,
    'are-session': localStorage.getItem(tokenKey) ?? '',
  }
  const impatience = setTimeout(noteDown, patienceMs)
  const response = await askForSession({ method: 'POST', headers })
  clearTimeout(impatience)
  if (!response || response.status >= 500) {
    noteDown()
    setTimeout(signIn, retryMs)
    return
  }
  history.replaceState(null, '', location.pathname)
  if (response.ok) localStorage.setItem(tokenKey, (await response.json()).token)
  listen(response.ok ? undefined : reasons.usedLink)
}

function askForSession(request: RequestInit): Promise<Response | undefined> {
  return fetch('/console/session', request).catch(() => undefined)
}

function noteDown(): void {
  connection.set({ state: 'down', reason: reasons.down })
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
    if (error instanceof SignedOut)
      connection.set({ state: 'signed-out', reason: whyOut ?? reasons.stale })
    else {
      noteDown()
      setTimeout(() => signal.aborted || listen(), retryMs)
    }
  })
}

function followNews(leaving: AbortSignal): Promise<void> {
  let timeToldAt: number | undefined
  return follow('news', leaving, ({ changed }: { changed: Change[] }) => {
    if (connection.value.state !== 'live') connection.set({ state: 'live' })
    // Anything may have changed while no one listened.
    if (timeToldAt === undefined) changed.push('everything')
    if (performance.now() - (timeToldAt ?? -Infinity) >= timeMs) {
      changed.push('time')
      timeToldAt = performance.now()
    }
    // A hidden tab goes without what changes all the time, and catches up when it is shown.
    const isRare = (change: Change): boolean => change !== 'time' && change !== 'agents'
    changes.set(document.hidden ? changed.filter(isRare) : changed)
  })
}
