import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks'
import type { Page } from './app-pages.ts'
import { useObserved } from './observable.ts'
import { pages } from './pages.ts'
import { Command } from './parts/command.tsx'
import { Empty, Loading, Problem } from './parts/states.tsx'
import { type Connection, connection, signOut } from './peer/connection.ts'
import { useAnswer } from './peer/use-answer.ts'
import { linkTo, route } from './route.ts'

export function Shell(): VNode {
  const { state, reason } = useObserved(connection)
  if (state === 'connecting') return <Loading />
  if (state === 'live') return <SignedIn />
  return <Gate state={state} reason={reason} />
}

function Gate({ state, reason }: Connection): VNode {
  const title = state === 'down' ? 'The peer does not answer' : 'Sign in from a terminal'
  useEffect(() => {
    document.title = `${title} · ARE`
  }, [title])
  return (
    <main class="gate">
      <p class="brand">ARE</p>
      <h1>{title}</h1>
      <p role="alert">{reason}</p>
      <Command text={state === 'down' ? 'are up' : 'are console'} />
      <p class="muted">
        Add <code>--home DIR</code> if the peer's folder is not <code>~/.are</code>.
        {state === 'down' && ' This page keeps trying.'}
      </p>
    </main>
  )
}

function SignedIn(): VNode {
  const { page: path, subject } = useObserved(route)
  const status = useAnswer('status', {}, ['peers', 'time']).value
  const page = path === '' ? pages[0] : pages.find(other => other.path === path)
  const main = useRef<HTMLElement>(null)
  useEffect(() => {
    document.title = [subject, page?.title, status?.name, 'ARE'].filter(Boolean).join(' · ')
  }, [page, subject, status?.name])
  // The keyboard and screen readers go on from the new page, not from the menu.
  useEffect(() => {
    const enter = (): void => {
      main.current?.focus({ preventScroll: true })
      scrollTo(0, 0)
    }
    return route.subscribe(enter)
  }, [])
  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo('network')}>
          <img src="/console/icon.svg" alt="" width="22" height="22" />
          ARE <span class="muted">{status?.name}</span>
        </a>
        <Menu current={page} />
        <button type="button" class="quiet" onClick={signOut}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        <Problem error={status?.problem} />
        <Guarded key={`${path}/${subject}`}>
          {page ? <page.View subject={subject} /> : <Empty>No such page. Choose one above.</Empty>}
        </Guarded>
      </main>
    </>
  )
}

function Menu({ current }: { current: Page | undefined }): VNode {
  return (
    <nav aria-label="Pages">
      {pages.map(({ path, title, Mark }) => (
        <a
          key={path}
          href={linkTo(path)}
          aria-current={path === current?.path ? 'page' : undefined}
        >
          {title}
          {Mark && <Mark />}
        </a>
      ))}
    </nav>
  )
}

/** An answer from another peer may have any shape, and must not take the menu down with its page. */
function Guarded({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary()
  if (!error) return children
  return <Problem error={`This page failed (${error}). Reload it, or use the \`are\` command.`} />
}
