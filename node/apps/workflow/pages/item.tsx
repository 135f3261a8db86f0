import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { AgendaItem } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionForm } from '../../../doors/console/web/parts/form.tsx'
import { Badge, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { sizeOf } from '../../../doors/console/web/wording.ts'
import { originText, sentBackText } from '../wording.ts'
import { AnswerForm, type AnswerProps } from './answer.tsx'
import { Explained } from './explanation.tsx'
import { FileButton } from './file-button.tsx'
import { PlanBadges, PlanFields, planIn } from './plan.tsx'

type Panel = 'Explain' | 'Plan'

export function Item({ item, onAnswered }: AnswerProps): VNode {
  const { task, status, instance, sentBack } = item
  const [panel, setPanel] = useState<Panel>()
  const toggle = (name: Panel): VNode => (
    <button
      type="button"
      class="link"
      aria-expanded={panel === name}
      onClick={() => setPanel(panel === name ? undefined : name)}
    >
      {name}
    </button>
  )
  return (
    <article class={`card item ${status}`} aria-label={task}>
      <header>
        <div>
          <h2>{task}</h2>
          <p class="muted">
            <span>{item.room}</span> · <span>{originText(item)}</span>
          </p>
        </div>
        <div class="row">
          {status === 'wait' && <Badge tone="plain">waits for earlier work</Badge>}
          <PlanBadges {...item} />
        </div>
      </header>
      {sentBack && status === 'ready' && <p class="problem warn">{sentBackText(sentBack)}</p>}
      {instance && status === 'ready' && <Materials item={item} instance={instance} />}
      {status === 'ready' && <AnswerForm item={item} onAnswered={onAnswered} />}
      <footer class="row">
        {instance && toggle('Explain')}
        {toggle('Plan')}
        {instance && <a href={linkTo('processes', `${instance}/${task}`)}>Process and issues</a>}
      </footer>
      {panel === 'Explain' && <Explained subject={{ item: item.item }} />}
      {panel === 'Plan' && (
        <ActionForm
          verb="Save the plan"
          act={typed => call('agenda-plan', { item: item.item, ...planIn(typed) })}
        >
          <PlanFields unset="as it is" />
        </ActionForm>
      )}
    </article>
  )
}

function Materials({ item, instance }: { item: AgendaItem; instance: string }): VNode {
  const action = useAction()
  const [opened, setOpened] = useState('')
  async function open(application: string): Promise<void> {
    const { command, files } = await call('agenda-open', { item: item.item, application })
    setOpened(
      `Started ${command} on the peer's machine${files.length > 0 ? `, with ${files.join(', ')}` : ''}.`,
    )
  }
  return (
    <>
      {item.inputs.map(file => (
        <p key={file.deliverable}>
          <FileButton instance={instance} file={file} action={action} />{' '}
          <span class="muted">
            {file.deliverable}, version {file.version}, by {file.by} · {sizeOf(file.sizeBytes)}
          </span>
        </p>
      ))}
      {item.tools.length > 0 && (
        <div class="row">
          {item.tools.map(({ application, configured }) =>
            configured ? (
              <button
                key={application}
                type="button"
                onClick={() => action.run(() => open(application))}
              >
                Open {application}
              </button>
            ) : (
              <span key={application} class="muted">
                Your profile has no tool for {application}.
              </span>
            ),
          )}
        </div>
      )}
      {opened && (
        <p class="muted" role="status">
          {opened}
        </p>
      )}
      <Problem error={action.error} />
    </>
  )
}
