import type { VNode } from 'preact'
import { ChoiceFilter, TextFilter } from '../../parts/filters.tsx'
import { Heading } from '../../parts/layout.tsx'
import { Loaded } from '../../parts/states.tsx'
import { Pager, pageRows } from '../../parts/table.tsx'
import type { InputOf } from '../../peer/api.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { usePeers } from '../../peer/use-peers.ts'
import { linkTo, setParams, useOffset, useParams } from '../../route.ts'
import { counted } from '../../wording.ts'
import { AgentPage } from './agent.tsx'
import { AgentTable } from './agent-table.tsx'
import { Launch } from './launch.tsx'

const kinds = { '': 'all', attention: 'needing attention', living: 'living', ended: 'ended' }

export function AgentsPage({ subject }: { subject: string }): VNode {
  return subject ? <AgentPage agent={subject} /> : <AgentList />
}

function AgentList(): VNode {
  const { name: text, show, at, launch } = useParams()
  const [offset, setOffset] = useOffset('from')
  const query = { text, show, at, offset, limit: pageRows } as InputOf<'find-agents'>
  const found = useAnswer('find-agents', query, ['agents', 'time'])
  const peers = (usePeers().value ?? []).map(({ name }) => [name, name])
  const launcher = (
    <button
      type="button"
      class={launch ? '' : 'primary'}
      aria-expanded={Boolean(launch)}
      onClick={() => setParams({ launch: launch ? undefined : 'open' })}
    >
      Launch an agent
    </button>
  )
  const isFiltered = text || show || at || offset > 0
  return (
    <>
      <Heading title="Agents" aside={launcher}>
        Those that were born at this peer or are here now, the newest first.
      </Heading>
      {show !== 'attention' && <AttentionNote />}
      {launch && <Launch />}
      <div class="card">
        <search class="row fields">
          <TextFilter name="name" label="Name" place="from" />
          <ChoiceFilter name="show" label="Show" place="from" choices={kinds} />
          <ChoiceFilter
            name="at"
            label="Living at"
            place="from"
            choices={{ '': 'any peer', ...Object.fromEntries(peers) }}
          />
        </search>
        <Loaded answer={found}>
          {({ agents, total }) => (
            <>
              <AgentTable
                rows={agents}
                empty={
                  isFiltered ? (
                    <>
                      No agent fits the filter. <a href={linkTo('agents')}>Show all</a>
                    </>
                  ) : (
                    'None yet. Launch one of the examples, or your own file.'
                  )
                }
              />
              <Pager offset={offset} total={total} onChange={setOffset} />
            </>
          )}
        </Loaded>
      </div>
    </>
  )
}

function AttentionNote(): VNode | null {
  const total = useAnswer('find-agents', { show: 'attention', limit: 0 }, ['time']).value?.total
  if (!total) return null
  return (
    <p class="problem bad">
      <a href={linkTo('agents', '', { show: 'attention' })}>
        {counted(total, 'agent needs', 'agents need')} attention
      </a>
    </p>
  )
}
