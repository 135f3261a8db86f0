import type { ComponentChildren, VNode } from 'preact'
import { useObserved } from '../observable.ts'
import { connection } from '../peer/connection.ts'
import type { Answer } from '../peer/use-answer.ts'
import { phrasesOf } from '../screen-words.ts'
import { timeOf } from '../wording.ts'

export function Loading({ text = 'Loading…' }: { text?: string }): VNode {
  return (
    <p class="loading" role="status">
      {text}
    </p>
  )
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>
}

/** A message of the peer's, with the console's controls in the place of commands. */
export function Message({ text }: { text: string }): VNode {
  const parts = phrasesOf(text).map((phrase, at) => {
    if (typeof phrase === 'string') return phrase
    if ('code' in phrase) return <code key={at}>{phrase.code}</code>
    if (!phrase.href) return phrase.text
    return (
      <a key={at} href={phrase.href}>
        {phrase.text}
      </a>
    )
  })
  return <p>{parts}</p>
}

interface ProblemProps {
  error: string | undefined
  retry?(): void
  tone?: 'bad' | 'warn'
}

export function Problem({ error, retry, tone = 'bad' }: ProblemProps): VNode | null {
  if (!error) return null
  return (
    <div class={`problem ${tone}`} role="alert">
      <Message text={error} />
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  )
}

interface LoadedProps<T> {
  answer: Answer<T>
  children(value: T): ComponentChildren
}

/** A value that could not be renewed stays on show, with its forms, and is marked as stale. */
export function Loaded<T>({ answer, children }: LoadedProps<T>): ComponentChildren {
  const { value, error, at = 0, reload } = answer
  // The shell then says so once, for the whole page.
  const isDown = useObserved(connection).state === 'down'
  if (value === undefined) return error ? <Problem error={error} retry={reload} /> : <Loading />
  const stale = error && !isDown ? `This is as of ${timeOf(at)}. ${error}` : undefined
  return (
    <>
      <Problem tone="warn" error={stale} retry={reload} />
      {children(value)}
    </>
  )
}

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain'

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>
}
