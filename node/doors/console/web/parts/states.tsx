import type { ComponentChildren, VNode } from 'preact'
import type { Answer } from '../peer/use-answer.ts'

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

interface ProblemProps {
  error: string | undefined
  retry?(): void
  tone?: 'bad' | 'warn'
}

export function Problem({ error, retry, tone = 'bad' }: ProblemProps): VNode | null {
  if (!error) return null
  // The peer's messages put commands between backticks.
  const parts = error
    .split(/`([^`\n]+)`/)
    .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))
  return (
    <div class={`problem ${tone}`} role="alert">
      <p>{parts}</p>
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

export function Loaded<T>({ answer, children }: LoadedProps<T>): ComponentChildren {
  if (answer.error) return <Problem error={answer.error} retry={answer.reload} />
  return answer.value === undefined ? <Loading /> : children(answer.value)
}

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain'

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>
}
