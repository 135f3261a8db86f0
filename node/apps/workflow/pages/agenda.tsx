import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { AgendaView } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionForm, Field } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Empty, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Pager, pageRows } from '../../../doors/console/web/parts/table.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer, useLoaded } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo, useOffset } from '../../../doors/console/web/route.ts'
import { type Outcome, outcomeText, provisionalText, voidTexts } from '../wording.ts'
import { AlertSettings, useNotifications } from './alerts.tsx'
import type { Answered } from './answer.tsx'
import { Item } from './item.tsx'
import { PlanFields, planIn } from './plan.tsx'
import { Profile } from './profile.tsx'

export function WorkDot(): VNode | null {
  const agenda = useAnswer('agenda', {}, ['workflow'])
  useNotifications(agenda)
  const isWaiting = agenda.value?.rooms.some(room => room.ready > 0)
  return isWaiting ? <span class="dot" role="img" aria-label="Work waits" /> : null
}

export function AgendaPage({ subject: room }: { subject: string }): VNode {
  // An item becomes overdue without news.
  const agenda = useAnswer('agenda', {}, ['workflow', 'time'])
  const [answered, setAnswered] = useState<Answered>()
  const [wanted, setOffset] = useOffset('from')
  const status = useRef<HTMLParagraphElement>(null)
  const items = agenda.value?.items.filter(item => room === '' || item.room === room) ?? []
  const offset = wanted < items.length ? wanted : 0
  const outcome = useOutcome(answered, agenda.value)
  // The item is about to go, and would take the keyboard's focus with it.
  function tell(now: Answered): void {
    setAnswered(now)
    status.current?.focus()
  }
  return (
    <>
      <Heading
        title={room ? `Agenda: ${room}` : 'Agenda'}
        aside={room && <a href={linkTo('agenda')}>All rooms</a>}
      >
        Your tasks and approvals, by priority and due date.
      </Heading>
      <div class="split">
        <div class="stack">
          <p
            ref={status}
            class={`outcome problem ${outcome?.final ? 'good' : 'warn'}`}
            role="status"
            tabIndex={-1}
          >
            {answered && outcome && outcomeText(answered.verdict, outcome)}
          </p>
          <Loaded answer={agenda}>
            {view => (
              <>
                {voidTexts(view).map((text, at) => (
                  <p key={at} class="problem warn">
                    {text}
                  </p>
                ))}
                {view.provisional
                  .filter(line => !outcome || line.instance !== answered?.item.instance)
                  .map((line, at) => (
                    <p key={at} class="problem warn">
                      <span>
                        <a href={linkTo('processes', line.instance)}>{line.title}</a>: “{line.text}”{' '}
                        {provisionalText(line)}
                      </span>
                    </p>
                  ))}
                {items.length === 0 && (
                  <div class="card">
                    <Empty>Nothing waits for you{room && ' in this room'}.</Empty>
                  </div>
                )}
                {items.slice(offset, offset + pageRows).map(item => (
                  <Item key={item.item} item={item} onAnswered={tell} />
                ))}
                <Pager offset={offset} total={items.length} onChange={setOffset} />
              </>
            )}
          </Loaded>
        </div>
        <div class="stack">
          <Card title="A task of your own">
            <ActionForm
              verb="Add the task"
              draft="informal task"
              act={typed =>
                call('agenda-add', {
                  ...planIn(typed),
                  task: typed.task ?? '',
                  room: room || undefined,
                })
              }
            >
              <Field label="What to do" isWide>
                <input name="task" required />
              </Field>
              <PlanFields unset="normal" />
            </ActionForm>
          </Card>
          <AlertSettings />
          <Profile applications={items.flatMap(item => item.tools.map(tool => tool.application))} />
        </div>
      </div>
    </>
  )
}

/** How the last answer stands now. Nothing, once it is void or its work has come back. */
function useOutcome(
  answered: Answered | undefined,
  agenda: AgendaView | undefined,
): Outcome | undefined {
  const { instance, task, round = 1 } = answered?.item ?? {}
  const { value } = useLoaded(JSON.stringify(answered ?? null), ['workflow'], async signal => ({
    answered,
    view: instance ? await call('workflow-status', { instance }, { signal }) : undefined,
  }))
  if (!answered || !value?.view || value.answered !== answered) return answered?.outcome
  const { status, final, finalAfter, tasks, behind } = value.view
  const now = tasks.find(it => it.task === task)
  const stands =
    answered.verdict === 'reject' && status !== 'rejected'
      ? now?.round === round + 1 && now.status === 'wait' && now.sentBack?.by === agenda?.person
      : now?.round === round && now.answers.some(answer => answer.by === agenda?.person)
  const away = answered.outcome.away.filter(name => behind.includes(name))
  return stands ? { ...answered.outcome, status, final, finalAfter, away } : undefined
}
