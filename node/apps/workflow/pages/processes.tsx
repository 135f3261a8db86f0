import type { VNode } from 'preact'
import { Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { dateOf } from '../../../doors/console/web/wording.ts'
import { Definitions } from './definitions.tsx'
import { InstancePage } from './instance.tsx'
import { StatusBadge } from './status.tsx'

/** The subject is an instance, and perhaps `/` and one of its tasks. */
export function ProcessesPage({ subject }: { subject: string }): VNode {
  const [instance, ...task] = subject.split('/')
  if (instance) return <InstancePage instance={instance} task={task.join('/')} />
  return (
    <>
      <Heading title="Processes">Those that you started or take part in.</Heading>
      <Instances />
      <Definitions />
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
            empty="None yet. Add a definition below, give its roles to people, and start it."
            columns={{
              Title: row => <a href={linkTo('processes', row.instance)}>{row.title}</a>,
              Status: row => <StatusBadge status={row.status} />,
              Tasks: ({ progress }) => `${progress.complete} of ${progress.tasks}`,
              'Waits for': row => row.waitingFor.join(', ') || undefined,
              Due: row => row.due && dateOf(row.due),
              Started: row => `${dateOf(row.startedAt)} by ${row.startedBy}`,
            }}
          />
        )}
      </Loaded>
    </div>
  )
}
