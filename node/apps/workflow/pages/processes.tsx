import type { VNode } from 'preact'
import { Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { dateOf } from '../../../doors/console/web/wording.ts'
import { InstancePage } from './instance.tsx'
import { StatusBadge } from './status.tsx'

/** The subject is an instance, and perhaps `/` and one of its tasks. */
export function ProcessesPage({ subject }: { subject: string }): VNode {
  const [instance, ...task] = subject.split('/')
  if (instance) return <InstancePage instance={instance} task={task.join('/')} />
  return (
    <>
      <Heading title="Processes" aside={<a href={linkTo('definitions')}>Start a process</a>}>
        Those that you started or take part in.
      </Heading>
      <Instances />
    </>
  )
}

function Instances(): VNode {
  const instances = useAnswer('workflow-list', {}, ['workflow'])
  return (
    <div class="card">
      <Loaded answer={instances}>
        {rows => (
          <Table
            rows={rows}
            keyOf={row => row.instance}
            place="from"
            empty={
              <>
                None yet. A process starts from a <a href={linkTo('definitions')}>definition</a>.
              </>
            }
            columns={{
              Title: row => <a href={linkTo('processes', row.instance)}>{row.title}</a>,
              Status: row => <StatusBadge status={row.status} final={row.final} />,
              Tasks: ({ progress }) => `${progress.complete} of ${progress.tasks}`,
              'Waits for': row =>
                [...new Set([...row.waitingFor, ...row.finalAfter])].join(', ') || undefined,
              Due: row => row.due && dateOf(row.due),
              Started: row => `${dateOf(row.startedAt)} by ${row.startedBy}`,
            }}
          />
        )}
      </Loaded>
    </div>
  )
}
