import type { VNode } from 'preact'
import type { AgendaView } from '../../../../agents/apps/workflow/formats/views.ts'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Empty, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { counted, timeOf } from '../../../doors/console/web/wording.ts'
import { workflowLimits } from '../limits.ts'
import { People } from './people.tsx'

const namedTasks = 3

export function RoomsPage(): VNode {
  const agenda = useAnswer('agenda', {}, ['workflow'])
  return (
    <>
      <Heading title="Rooms">
        Each room is a kind of work. A dot shows where a task waits for you.
      </Heading>
      <Loaded answer={agenda}>
        {({ rooms, items, notices }) => (
          <>
            <div class="rooms">
              {rooms.map(room => (
                <Room key={room.room} {...room} items={items} />
              ))}
            </div>
            {rooms.length <= 1 && (
              <Empty>
                More rooms open when you take part in a <a href={linkTo('definitions')}>process</a>.
              </Empty>
            )}
            <div class="halves">
              <Notices notices={notices} />
              <People />
            </div>
          </>
        )}
      </Loaded>
    </>
  )
}

type RoomProps = AgendaView['rooms'][number] & Pick<AgendaView, 'items'>

function Room({ room, ready, waiting, items }: RoomProps): VNode {
  const next = items.filter(item => item.room === room && item.status === 'ready')
  const counts = [
    ready > 0 && `${counted(ready, 'task')} for you`,
    waiting > 0 && `${waiting} to come`,
  ]
  return (
    <a class="card room" href={linkTo('agenda', room)}>
      <header>
        <h2>{room}</h2>
        {ready > 0 && <span class="work-dot" role="img" aria-label="Work waits" />}
      </header>
      <ul>
        {next.slice(0, namedTasks).map(({ item, task }) => (
          <li key={item}>{task}</li>
        ))}
        {next.length > namedTasks && <li class="muted">and {next.length - namedTasks} more</li>}
      </ul>
      <span class="muted">{counts.filter(Boolean).join(', ') || 'Nothing for you'}</span>
    </a>
  )
}

function Notices({ notices }: Pick<AgendaView, 'notices'>): VNode {
  return (
    <Card title="Lately">
      {notices.length === 0 && <Empty>What others do in your processes shows here.</Empty>}
      <ol class="steps">
        {notices.map(({ instance, title, text, at, void: why, provisional }, index) => (
          <li key={index} class="finding">
            <span>{text}</span>
            <span class="muted">
              <a href={linkTo('processes', instance)}>{title}</a> · {timeOf(at)}
              {provisional && ' · Provisional'}
              {why && ` · It did not count: ${why}`}
            </span>
          </li>
        ))}
      </ol>
      {notices.length === workflowLimits.notices && (
        <p class="muted">Earlier news is in each process's history.</p>
      )}
    </Card>
  )
}
