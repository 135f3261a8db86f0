import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { ActionForm, Field } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Empty, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Pager, pageRows } from '../../../doors/console/web/parts/table.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { voidTexts } from '../wording.ts'
import { Item } from './item.tsx'
import { PlanFields, planIn } from './plan.tsx'
import { Profile } from './profile.tsx'

export function WorkDot(): VNode | null {
  const isWaiting = useAnswer('agenda', {}, ['workflow']).value?.rooms.some(room => room.ready > 0)
  return isWaiting ? <span class="dot" role="img" aria-label="Work waits" /> : null
}

export function AgendaPage({ subject: room }: { subject: string }): VNode {
  // An item becomes overdue without news.
  const agenda = useAnswer('agenda', {}, ['workflow', 'time'])
  const [outcome, setOutcome] = useState('')
  const [wanted, setOffset] = useState(0)
  const status = useRef<HTMLParagraphElement>(null)
  const items = agenda.value?.items.filter(item => room === '' || item.room === room) ?? []
  const offset = wanted < items.length ? wanted : 0
  // The item is about to go, and would take the keyboard's focus with it.
  function tell(text: string): void {
    setOutcome(text)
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
          <p ref={status} class="outcome problem good" role="status" tabIndex={-1}>
            {outcome}
          </p>
          <Loaded answer={agenda}>
            {view => (
              <>
                {voidTexts(view).map((text, at) => (
                  <p key={at} class="problem warn">
                    {text}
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
          <Profile applications={items.flatMap(item => item.tools.map(tool => tool.application))} />
        </div>
      </div>
    </>
  )
}
