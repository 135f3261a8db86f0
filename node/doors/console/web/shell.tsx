import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks'
import { Menu, Tabs } from './menu.tsx'
import { useObserved } from './observable.ts'
import { pages } from './pages.ts'
import { ActionButton } from './parts/action-button.tsx'
import { Command } from './parts/command.tsx'
import { Empty, Loading, Message, Problem } from './parts/states.tsx'
import { type Connection, connection, signOut } from './peer/connection.ts'
import { lateFailures } from './peer/use-action.ts'
import { useAnswer } from './peer/use-answer.ts'
import { linkTo, type Route, route } from './route.ts'

export function Shell(): VNode {
  const { state, reason } = useObserved(connection)
  const wasLive = useRef(false)
  if (state !== 'down') wasLive.current = state === 'live'
  if (state === 'connecting') return <Loading />
  // A page stays through an outage, with all that was typed into it.
  if (wasLive.current) return <SignedIn outage={reason} />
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
      {state === 'down' && <p>If it has stopped, start it again with:</p>}
      <Command text={state === 'down' ? 'are up' : 'are console'} />
      <p class="muted">
        Add <code>--home DIR</code> if the peer's folder is not <code>~/.are</code>.
        {state === 'down' && ' This page keeps trying.'}
      </p>
    </main>
  )
}

function SignedIn({ outage }: { outage: string | undefined }): VNode {
  const { page: path, subject } = useObserved(route)
  const status = useAnswer('status', {}, ['peers', 'time']).value
  const page = path === '' ? pages[0] : pages.find(other => other.path === path)
  const main = useRef<HTMLElement>(null)
  useEffect(() => {
    document.title = [subject, page?.title, status?.name, 'ARE'].filter(Boolean).join(' · ')
  }, [page, subject, status?.name])
  // The keyboard and screen readers go on from the new page, not from the menu.
  useEffect(() => {
    let last = route.value
    const enter = (next: Route): void => {
      const isSamePage = next.page === last.page && next.subject === last.subject
      last = next
      if (isSamePage) return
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
        <ActionButton class="quiet" act={signOut}>
          Sign out
        </ActionButton>
      </header>
      <main ref={main} tabIndex={-1}>
        {outage && <Outage reason={outage} />}
        <Problem error={status?.problem} />
        <LateFailures />
        <Tabs current={page} />
        <Guarded key={`${path}/${subject}`}>
          {page ? <page.View subject={subject} /> : <Empty>No such page. Choose one above.</Empty>}
        </Guarded>
      </main>
    </>
  )
}

function Outage({ reason }: { reason: string }): VNode {
  const text = `The peer does not answer, so this page may be out of date. ${reason} If it has stopped, start it again with \`are up\`.`
  return (
    <div class="outage">
      <Problem error={text} />
    </div>
  )
}

function LateFailures(): VNode[] {
  const failures = useObserved(lateFailures)
  return failures.map(failure => (
    <div key={failure} class="problem bad" role="alert">
      <Message text={`Something that you asked for earlier has failed. ${failure}`} />
      <button
        type="button"
        onClick={() => lateFailures.set(failures.filter(other => other !== failure))}
      >
        Dismiss
      </button>
    </div>
  ))
}

/** An answer from another peer may have any shape, and must not take the menu down with its page. */
function Guarded({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary()
  if (!error) return children
  return <Problem error={`This page failed (${error}). Reload it, or use the \`are\` command.`} />
}
