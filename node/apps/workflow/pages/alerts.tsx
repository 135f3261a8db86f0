import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { AgendaView } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionButton } from '../../../doors/console/web/parts/action-button.tsx'
import { shellWord } from '../../../doors/console/web/parts/command.tsx'
import { ActionForm, Field, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { type Answer, useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { counted, linesOf } from '../../../doors/console/web/wording.ts'

/** The ids of the alerts that this browser has shown, which its tabs share. */
const shownKey = 'are-alerts-shown'
const mutedKey = 'are-alerts-muted'
const pollMs = 20_000
const mostAtOnce = 3

/** A browser offers notifications only to a secure page, such as one on loopback. */
const permission = (): NotificationPermission =>
  'Notification' in window ? Notification.permission : 'denied'
const isOn = (): boolean => permission() === 'granted' && !localStorage.getItem(mutedKey)

export function useNotifications({ value, reload }: Answer<AgendaView>): void {
  // A hidden tab hears no news, and that is when a notification matters.
  useEffect(() => {
    const timer = setInterval(() => document.hidden && isOn() && reload(), pollMs)
    return () => clearInterval(timer)
  }, [])
  useEffect(() => {
    if (!value || !isOn()) return
    const shown = localStorage.getItem(shownKey) ?? ''
    const fresh = value.alerts.filter(({ id }) => !shown.includes(id))
    if (fresh.length === 0) return
    localStorage.setItem(shownKey, value.alerts.map(({ id }) => id).join())
    const summary = { id: 'several', text: `${counted(fresh.length, 'alert')} on your agenda` }
    for (const { id, text } of fresh.length > mostAtOnce ? [summary] : fresh) {
      const notification = new Notification(`ARE: ${value.person}`, { body: text, tag: id })
      notification.onclick = () => {
        location.hash = linkTo('agenda')
        focus()
      }
    }
  }, [value])
}

export function AlertSettings(): VNode {
  const answer = useAnswer('profile-notifier', {}, ['workflow'])
  const [isTested, setTested] = useState(false)
  const save = ({ command = '', args }: Typed): Promise<unknown> =>
    call('profile-notify', { command: command.trim(), args: linesOf(args) })
  async function test(): Promise<void> {
    setTested(false)
    await call('profile-notify-test', {})
    setTested(true)
  }
  return (
    <Card title="Alerts">
      <p class="muted">When work arrives, shortly before it is due, and once it is overdue.</p>
      <BrowserSwitch />
      <Loaded answer={answer}>
        {({ notifier }) =>
          notifier && (
            <>
              <code>{[notifier.command, ...notifier.args].map(shellWord).join(' ')}</code>
              <Problem
                tone="warn"
                error={notifier.failure && `Its last run: ${notifier.failure}`}
              />
              <div class="row">
                <ActionButton act={test}>Test it</ActionButton>
                <ActionButton class="quiet" act={() => call('profile-notify', { command: null })}>
                  Remove the command
                </ActionButton>
                <span role="status">{isTested && !notifier.failure && 'It ran.'}</span>
              </div>
            </>
          )
        }
      </Loaded>
      <details>
        <summary>Run a command, for mail or chat</summary>
        <ActionForm verb="Save the command" act={save}>
          <Field label="Program that the peer runs" isWide>
            <input name="command" class="code" required />
          </Field>
          <Field label="Its arguments, one to a line. {} is the alert's text" isWide>
            <textarea name="args" class="code" rows={2} />
          </Field>
        </ActionForm>
      </details>
    </Card>
  )
}

function BrowserSwitch(): VNode {
  const [, setChanges] = useState(0)
  async function toggle(): Promise<void> {
    if (isOn()) localStorage.setItem(mutedKey, 'yes')
    else if ((await Notification.requestPermission()) === 'granted')
      localStorage.removeItem(mutedKey)
    setChanges(count => count + 1)
  }
  if (permission() === 'denied')
    return (
      <p>This browser blocks notifications from this page. Its site settings can allow them.</p>
    )
  return (
    <div class="row">
      <ActionButton act={toggle}>
        {isOn() ? 'Stop notifications' : 'Notify me in this browser'}
      </ActionButton>
      {isOn() && <span class="muted">They come while a tab is open.</span>}
    </div>
  )
}
