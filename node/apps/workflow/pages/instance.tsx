import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { InstanceView, TaskView } from '../../../../agents/apps/workflow/formats/views.ts'
import { Confirm } from '../../../doors/console/web/parts/form.tsx'
import { Card, Facts, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Badge, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo, setParams, useParams } from '../../../doors/console/web/route.ts'
import { counted, dateOf, timeOf } from '../../../doors/console/web/wording.ts'
import { answerText, awaitedText, provisionalText, sentBackText, standingText } from '../wording.ts'
import { Deliberation } from './deliberation.tsx'
import { ProcessDiagram } from './diagram.tsx'
import { Explained } from './explanation.tsx'
import { FileButton } from './file-button.tsx'
import { PlanBadges } from './plan.tsx'
import { InstanceRoles } from './roles.tsx'
import { StatusBadge, TaskBadge, tones } from './status.tsx'

export function InstancePage({ instance, task }: { instance: string; task: string }): VNode {
  const answer = useAnswer('workflow-status', { instance }, ['workflow', 'peers', 'time'])
  return <Loaded answer={answer}>{view => <Instance view={view} first={task} />}</Loaded>
}

function Instance({ view, first }: { view: InstanceView; first: string }): VNode {
  const { instance, tasks } = view
  // The choice stays when the work moves on, so that a half-typed note stays with its task.
  const [initial] = useState(first || tasks.find(task => task.status === 'ready')?.task)
  const chosen = useParams().task ?? initial
  const task = tasks.find(other => other.task === chosen) ?? tasks[0]
  const aside = (
    <>
      <a href={linkTo('processes')}>All processes</a>
      {view.mine && view.status === 'active' && (
        <Confirm
          verb="End"
          subject={view.title}
          onConfirm={() => call('workflow-cancel', { instance })}
        >
          The process is cancelled, and its tasks leave everyone's agenda. Its files and history
          stay.
        </Confirm>
      )}
    </>
  )
  return (
    <>
      <Heading title={view.title} aside={aside}>
        <span class="row">
          <StatusBadge status={view.status} final={view.final} />
          <PlanBadges priority={view.priority} due={view.due} />
          <span>
            {view.process}, started by {view.startedBy} on {dateOf(view.startedAt)}
          </span>
        </span>
      </Heading>
      {!view.final && <Provisional view={view} />}
      <div class="card">
        <ProcessDiagram tasks={tasks} edges={view.edges}>
          {(each, style) => (
            <button
              key={each.task}
              type="button"
              class={`task ${each.status} ${each.answers.every(it => it.final) ? tones[each.status] : 'warn'}`}
              style={style}
              title={`${each.task}\n${standingText(each)}`}
              aria-pressed={each === task}
              onClick={() => setParams({ task: each.task })}
            >
              <strong>{each.task}</strong>
              <span class="muted">{standingText(each)}</span>
              <span>
                <TaskBadge task={each} />{' '}
                {each.openIssues > 0 && (
                  <Badge tone="warn">{counted(each.openIssues, 'issue')}</Badge>
                )}
              </span>
            </button>
          )}
        </ProcessDiagram>
        {view.behind.length > 0 && (
          <p class="muted">Yet to hear the latest: {view.behind.join(', ')}</p>
        )}
      </div>
      <div class="split">
        <div class="stack">
          {task && <Task key={task.task} view={view} task={task} />}
          {task && <Deliberation key={`on ${task.task}`} instance={instance} task={task.task} />}
        </div>
        <div class="stack">
          <Files view={view} />
          <InstanceRoles view={view} />
          <History view={view} />
        </div>
      </div>
    </>
  )
}

function Provisional({ view }: { view: InstanceView }): VNode {
  const { instance, title, mine, finalAfter, startedBy } = view
  const holders = finalAfter.filter(name => name !== startedBy)
  return (
    <div class="problem warn" role="status">
      <p>An answer can still be voided. {provisionalText(view)}</p>
      {mine && holders.length > 0 && (
        <Confirm
          verb="Finalize"
          subject={title}
          onConfirm={() => call('workflow-finalize', { instance })}
        >
          The answers so far stand. If {holders.join(' or ')} has rejected the same task meanwhile,
          that rejection will not count.
        </Confirm>
      )}
    </div>
  )
}

function Task({ view, task }: { view: InstanceView; task: TaskView }): VNode {
  const { answers, awaited, sentBack, status } = task
  const { actor, actorAt } = view.roles.find(({ role }) => role === task.role) ?? {}
  const facts = {
    Role: `${task.role}: ${task.people.join(', ') || 'no one'}`,
    'Waits for': status === 'ready' && awaited.map(awaitedText).join(', '),
    Round: task.round > 1 && task.round,
    Due: task.due && dateOf(task.due),
    'Actor agent':
      view.status === 'active' && actor && actorAt && `${actor}, last seen at ${actorAt}`,
  }
  return (
    <Card title={task.task} aside={<TaskBadge task={task} />}>
      <Facts facts={facts} />
      {sentBack && status === 'ready' && <p class="problem warn">{sentBackText(sentBack)}</p>}
      <ul class="steps">
        {answers.map((answer, at) => (
          <li key={at} class="finding">
            <span title={`Signed with the key ${answer.key}`}>
              {answerText(answer)}{' '}
              <span class="muted">
                {[
                  timeOf(answer.at),
                  ...answer.saw.map(it => `saw ${it.deliverable}, version ${it.version}`),
                ].join(' · ')}
              </span>
            </span>
            {answer.comment}
          </li>
        ))}
      </ul>
      <details>
        <summary>Explain</summary>
        <Explained subject={{ instance: view.instance, task: task.task }} />
      </details>
    </Card>
  )
}

function Files({ view: { instance, deliverables } }: { view: InstanceView }): VNode {
  return (
    <Card title="Files">
      <Table
        rows={deliverables.toReversed()}
        place="files"
        empty="Nothing has been handed in yet."
        columns={{
          File: file => (
            <span class="finding">
              <span>
                <FileButton instance={instance} file={file} />{' '}
                {!file.current && <Badge tone="plain">{file.void ? 'void' : 'sent back'}</Badge>}
              </span>
              <span class="muted">
                {file.deliverable}, version {file.version}
                {file.void && ` · Its answer did not count: ${file.void}`}
              </span>
            </span>
          ),
          By: file => file.by,
        }}
      />
    </Card>
  )
}

function History({ view: { history } }: { view: InstanceView }): VNode {
  return (
    <Card title="History">
      <Table
        rows={history.toReversed()}
        place="history"
        empty=""
        columns={{
          'The newest first': line => (
            <span class="finding">
              <span>{line.text}</span>
              <span class="muted">
                {timeOf(line.at)}
                {line.provisional && ' · Provisional'}
                {line.void && ` · It did not count: ${line.void}`}
              </span>
            </span>
          ),
        }}
      />
    </Card>
  )
}
