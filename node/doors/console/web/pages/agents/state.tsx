// What an agent's host says of it.
import type { VNode } from 'preact'
import { homeOf } from '../../../../../../agents/formats/names.ts'
import { ActionButton } from '../../parts/action-button.tsx'
import { Gaps } from '../../parts/cut.tsx'
import { Confirm } from '../../parts/form.tsx'
import { Card, Facts, Value } from '../../parts/layout.tsx'
import { PeerNames } from '../../parts/links.tsx'
import { Table } from '../../parts/table.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { counted, timeOf } from '../../wording.ts'

type Props = { inspection: OutputOf<'inspect'> }

export function Failures({
  agent,
  setAside,
  journey,
}: Pick<Props['inspection'], 'agent' | 'setAside' | 'journey'>): VNode {
  return (
    <Card title="What failed">
      <Table
        rows={setAside}
        empty="Its last move."
        columns={{
          Time: failed => timeOf(failed.failedAt),
          Method: failed => failed.method,
          Error: failed => <Value value={failed.error} />,
        }}
      />
      <div class="row">
        <ActionButton act={() => call('retry', { agent })}>Try again</ActionButton>
        {!journey && (
          <Confirm
            verb="Discard"
            subject="what failed"
            onConfirm={() => call('retry', { agent, discard: true })}
          >
            It will never be tried again. The agent keeps its last good state.
          </Confirm>
        )}
      </div>
    </Card>
  )
}

export function State({ inspection }: Props): VNode {
  const { data, turns, hop, inbox, outbox, expiresAt, timers, conversations } = inspection
  const unlisted = inspection.openConversations - conversations.length
  return (
    <Card title="State">
      <Facts
        facts={{
          ...{ Version: inspection.version, Turns: turns, Hops: hop, Inbox: inbox, Outbox: outbox },
          Expires: expiresAt && timeOf(expiresAt),
        }}
      />
      {!inspection.journey && <Value value={data} />}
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
            With: open => <PeerNames peers={open.partners} />,
          }}
        />
      )}
      <Gaps gaps={[unlisted > 0 && `Not listed: ${counted(unlisted, 'more conversation')}.`]} />
    </Card>
  )
}

export function Route({ inspection }: Props): VNode | null {
  const { agent, at, route, level, loweredBy } = inspection
  const here = useAnswer('status', {}).value?.name
  const home = homeOf(agent)
  if (route.length === 0) return null
  return (
    <Card title="Route">
      <Facts
        facts={{
          'Has been at': <PeerNames peers={route.map(one => `${one.peer} (${one.level})`)} />,
          [`Level at ${at}`]: loweredBy ? `${level}, lowered by ${loweredBy}` : level,
        }}
      />
      {at === home && here === home ? (
        <div class="row">
          <Confirm
            verb="Clear its route"
            question={`Clear the route of ${agent}?`}
            onConfirm={() => call('trust', { agent })}
          >
            Those peers could have changed its state and its mail. You vouch for all that it holds,
            and it acts with your level again.
          </Confirm>
        </div>
      ) : (
        <p class="muted">Its home, {home}, can clear the route while the agent is there.</p>
      )}
    </Card>
  )
}
