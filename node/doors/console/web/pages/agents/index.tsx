import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Observable, useObserved } from '../../observable.ts'
import { Field, Options } from '../../parts/form.tsx'
import { Heading } from '../../parts/layout.tsx'
import { AgentLink } from '../../parts/links.tsx'
import { Loaded } from '../../parts/states.tsx'
import { Pager, pageRows, Table } from '../../parts/table.tsx'
import type { InputOf, OutputOf } from '../../peer/api.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { usePeers } from '../../peer/use-peers.ts'
import { counted } from '../../wording.ts'
import { AgentPage } from './agent.tsx'
import { Launch } from './launch.tsx'
import { LifeBadge } from './life-badge.tsx'

type Query = InputOf<'find-agents'>

const lastQuery = new Observable<Query>({ text: '', show: 'all', offset: 0, limit: pageRows })

export function AgentsPage({ subject }: { subject: string }): VNode {
  return subject ? <AgentPage agent={subject} /> : <AgentList />
}

function AgentList(): VNode {
  const query = useObserved(lastQuery)
  const found = useAnswer('find-agents', query, ['agents', 'time'])
  const peers = usePeers().value ?? []
  const [isLaunching, setLaunching] = useState(false)
  const narrow = (changes: Query): void => lastQuery.patch({ ...changes, offset: 0 })
  const launch = (
    <button
      type="button"
      class={isLaunching ? '' : 'primary'}
      aria-expanded={isLaunching}
      onClick={() => setLaunching(!isLaunching)}
    >
      Launch an agent
    </button>
  )
  return (
    <>
      <Heading title="Agents" aside={launch}>
        Those that were born at this peer or are here now, the newest first.
      </Heading>
      {isLaunching && <Launch />}
      <div class="card">
        <search class="row fields">
          <Field label="Name">
            <input
              type="search"
              maxLength={400}
              value={query.text}
              onInput={event => narrow({ text: event.currentTarget.value })}
            />
          </Field>
          <Field label="Show">
            <select
              value={query.show}
              onChange={event => narrow({ show: event.currentTarget.value as Query['show'] })}
            >
              <Options values={['all', 'living', 'ended']} />
            </select>
          </Field>
          <Field label="Living at">
            <select
              value={query.at ?? ''}
              onChange={event => narrow({ at: event.currentTarget.value || undefined })}
            >
              <option value="">any peer</option>
              <Options values={peers.map(peer => peer.name)} />
            </select>
          </Field>
        </search>
        <Loaded answer={found}>
          {({ agents, total }) => (
            <>
              <Table
                rows={agents}
                keyOf={row => row.agent}
                empty="No agent fits. Change the filter, or launch one."
                columns={{
                  Agent: row => <AgentLink agent={row.agent} />,
                  State: row => <LifeBadge state={row.state} />,
                  At: row => (row.to ? `${row.at} → ${row.to}` : row.at),
                  Notes: notesOn,
                }}
              />
              <Pager
                offset={query.offset ?? 0}
                total={total}
                onChange={offset => lastQuery.patch({ offset })}
              />
            </>
          )}
        </Loaded>
      </div>
    </>
  )
}

function notesOn(row: OutputOf<'agents'>[number]): string | undefined {
  const notes = [
    row.version && `version ${row.version}`,
    row.unreachable && 'its peer does not answer',
    row.inDoubt && 'it waits for the verdict on its move',
    row.held && 'held: this copy may be out of date',
    row.hindrance === 'credits' && 'out of credits',
    row.hindrance === 'stranger' && 'its peer or its owner is no longer a member',
    row.setAside && `${counted(row.setAside, 'failed turn')} set aside`,
  ]
  return notes.filter(Boolean).join('; ') || undefined
}
