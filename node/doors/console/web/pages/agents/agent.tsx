import type { VNode } from 'preact'
import { homeOf } from '../../../../../../agents/formats/names.ts'
import { Card, Facts, Heading, Value } from '../../parts/layout.tsx'
import { Empty, Loaded, Problem } from '../../parts/states.tsx'
import { Table } from '../../parts/table.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { useAnswer, useLoaded } from '../../peer/use-answer.ts'
import { linkTo } from '../../route.ts'
import { timeOf } from '../../wording.ts'
import { Controls, SendMessage } from './controls.tsx'
import { LifeBadge } from './life-badge.tsx'
import { Checkpoints, Credits, Events, Logs, Result, TravelLog } from './records.tsx'

type Inspection = OutputOf<'inspect'>

export function AgentPage({ agent: given }: { agent: string }): VNode {
  const owner = useAnswer('owner', {}).value
  const found = useLoaded(given, ['agents', 'time'], async signal => {
    const where = await call('where', { agent: given }, { signal })
    const isInReach = where.confirmed && !where.ended
    return {
      ...where,
      inspection: isInReach ? await call('inspect', { agent: given }, { signal }) : undefined,
    }
  })
  const { agent = given, inspection, ended, at } = found.value ?? {}
  const isOwn =
    found.value &&
    owner &&
    [owner, ...owner.actsFor].some(({ peers }) => peers.includes(homeOf(agent)))
  const state = ended ? 'ended' : inspection?.state
  return (
    <>
      <Heading title={agent} aside={<a href={linkTo('sniffer', agent)}>Sniff its traffic</a>}>
        {state && <LifeBadge state={state} />} {at && `at ${at}`}
      </Heading>
      {found.value && !ended && <Controls agent={agent} at={at} state={state} />}
      <div class="split">
        <div class="stack">
          <Loaded answer={found}>
            {() => {
              if (inspection) return <State inspection={inspection} />
              if (ended) return isOwn && <Result agent={agent} />
              const error = `${at} does not answer, and the agent waits there. If that peer is gone for good, use \`are recover ${agent}\`.`
              return <Problem tone="warn" error={error} />
            }}
          </Loaded>
          {isOwn && (
            <>
              <Logs agent={agent} />
              <Events agent={agent} />
              <TravelLog agent={agent} />
            </>
          )}
          {isOwn === false && (
            <Empty>
              It is another owner's. Its logs, travel log and checkpoints are for them alone.
            </Empty>
          )}
        </div>
        <div class="stack">
          {found.value && !ended && <SendMessage agent={agent} />}
          {inspection && <Credits at={inspection.at} home={homeOf(agent)} />}
          {isOwn && <Checkpoints agent={agent} />}
        </div>
      </div>
    </>
  )
}

function State({ inspection }: { inspection: Inspection }): VNode {
  const { agent, data, turns, hop, inbox, outbox, expiresAt, timers, conversations, setAside } =
    inspection
  const retry = useAction()
  return (
    <>
      {setAside.length > 0 && (
        <Card title="Failed turns">
          <Problem error={retry.error} />
          <Table
            rows={setAside}
            empty=""
            columns={{
              Time: failed => timeOf(failed.failedAt),
              Method: failed => failed.method,
              Error: failed => <Value value={failed.error} />,
            }}
          />
          <div class="row">
            <button type="button" onClick={() => retry.run(() => call('retry', { agent }))}>
              Run them again
            </button>
          </div>
        </Card>
      )}
      <Card title="State">
        <Facts
          facts={{
            Version: inspection.version,
            Turns: turns,
            Hops: hop,
            Inbox: inbox,
            Outbox: outbox,
            Expires: expiresAt && timeOf(expiresAt),
          }}
        />
        <Value value={data} />
        {timers.length > 0 && (
          <Table
            rows={timers}
            empty=""
            columns={{ Timer: timer => timer.method, Due: timer => timeOf(timer.dueAt) }}
          />
        )}
        {conversations.length > 0 && (
          <Table
            rows={conversations}
            empty=""
            columns={{
              Conversation: open => `${open.machine} (${open.role})`,
              State: open => open.state,
              With: open => open.partners.join(', '),
            }}
          />
        )}
      </Card>
    </>
  )
}
