// Requests go on at the peer whatever the browser does. This follows the one on show.
import type { MiningQuestion } from '../../../../agents/apps/mining/formats/mining.ts'
import { Observable } from '../../../doors/console/web/observable.ts'
import {
  type CallOptions,
  call,
  type InputOf,
  type OutputOf,
  type ProgressOf,
} from '../../../doors/console/web/peer/api.ts'
import { messageOf } from '../../../errors.ts'
import { missingText } from '../doubt-texts.ts'

export interface Followed {
  id?: number
  steps: string[]
  status?: string | undefined
  /** What has not been found so far, as a sentence. */
  missing?: string
  question?: MiningQuestion | undefined
  mined?: OutputOf<'mine'>
  error?: string
}

const keptSteps = 200

export const followed = new Observable<Followed>({ steps: [] })

let leaving = new AbortController()

/** Resolves with its number once the peer has taken it. */
export function request(input: InputOf<'mine'>): Promise<number> {
  return new Promise((resolve, reject) => {
    const ask = ({ signal }: CallOptions<'mine'>): Promise<OutputOf<'mine'>> =>
      call(
        'mine',
        { ...input, attended: true, patient: true },
        {
          signal,
          onProgress(news) {
            take(news)
            if (news.kind === 'opened') resolve(news.id)
          },
        },
      )
    void follow({}, ask).then(() => reject(new Error(followed.value.error)))
  })
}

export function open(id: number): void {
  const steps = followed.value.id === id ? followed.value.steps : []
  void follow({ id, steps }, options => call('mine-result', { id }, options))
}

/** Follows it while the tab is on show, since a browser has few connections. Returns how to stop. */
export function watch(id: number): () => void {
  const look = (): void => {
    const { id: last, error } = followed.value
    if (document.hidden) leaving.abort()
    else if (last !== id || error || leaving.signal.aborted) open(id)
  }
  look()
  document.addEventListener('visibilitychange', look)
  return () => {
    document.removeEventListener('visibilitychange', look)
    if (followed.value.id === id) leaving.abort()
  }
}

async function follow(
  known: Partial<Followed>,
  ask: (options: CallOptions<'mine'>) => Promise<OutputOf<'mine'>>,
): Promise<void> {
  leaving.abort()
  leaving = new AbortController()
  const { signal } = leaving
  followed.set({ steps: [], ...known })
  try {
    followed.patch({ mined: await ask({ signal, onProgress: take }), question: undefined })
  } catch (error) {
    if (!signal.aborted) followed.patch({ error: messageOf(error), question: undefined })
  }
}

function take(news: ProgressOf<'mine'>): void {
  if (news.kind === 'opened') followed.patch({ id: news.id })
  if (news.kind === 'question') followed.patch({ question: news.question })
  if (news.kind === 'missing') followed.patch({ missing: missingText(news) })
  if (news.kind === 'status') followed.patch({ status: news.text })
  const step = stepIn(news)
  if (step)
    followed.patch({ steps: [...followed.value.steps, step].slice(-keptSteps), status: undefined })
}

function stepIn(news: ProgressOf<'mine'>): string | undefined {
  switch (news.kind) {
    case 'opened':
      return `Sent to the agents at ${news.server}`
    case 'step':
      return news.text
    case 'suggestion':
      return `An earlier request, "${news.suggestion.text}", gave ${news.suggestion.expression}`
    case 'state':
      return news.state === 'DELAY' ? `${news.reason} Asking once more in a moment.` : undefined
    default:
      return undefined
  }
}
