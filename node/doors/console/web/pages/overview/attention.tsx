// What has gone wrong, which the first page shows before all else.
import type { VNode } from 'preact'
import { ActionButton } from '../../parts/action-button.tsx'
import { CutList, Gaps } from '../../parts/cut.tsx'
import { Card } from '../../parts/layout.tsx'
import { AgentLink } from '../../parts/links.tsx'
import { Message, Problem } from '../../parts/states.tsx'
import { call } from '../../peer/api.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { linkTo } from '../../route.ts'
import { counted, timeOf } from '../../wording.ts'
import { AgentTable } from '../agents/agent-table.tsx'

const shownAtFirst = 5

export function Attention(): VNode {
  const query = { show: 'attention', limit: shownAtFirst } as const
  const { value, error } = useAnswer('find-agents', query, ['agents', 'time'])
  if (!value?.total) return <Problem error={value ? undefined : error} />
  const { agents, total } = value
  const all = total > agents.length && (
    <a href={linkTo('agents', '', { show: 'attention' })}>Show all</a>
  )
  return (
    <Card title={`${counted(total, 'agent needs', 'agents need')} attention`} aside={all}>
      <AgentTable rows={agents} empty="" />
    </Card>
  )
}

export function Notices(): VNode | null {
  const { notices = [], dropped = 0 } = useAnswer('unread-notices', {}, ['time']).value ?? {}
  const through = notices.at(-1)?.id
  if (through === undefined) return null
  return (
    <Card title={counted(notices.length, 'unread notice')}>
      <CutList items={notices.toReversed()} most={shownAtFirst}>
        {shown => (
          <ol class="steps">
            {shown.map(({ id, agent, at, text }) => (
              <li key={id} class="finding">
                <span class="muted">
                  <AgentLink agent={agent} /> · {timeOf(at)}
                </span>
                <Message text={text} />
              </li>
            ))}
          </ol>
        )}
      </CutList>
      <Gaps gaps={[dropped > 0 && `No longer kept: ${counted(dropped, 'earlier notice')}.`]} />
      <div class="row">
        <ActionButton act={() => call('dismiss-notices', { through })}>Mark as read</ActionButton>
      </div>
    </Card>
  )
}
