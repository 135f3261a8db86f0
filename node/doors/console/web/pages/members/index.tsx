import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { appPages } from '../../../../../apps/pages.ts'
import { Command } from '../../parts/command.tsx'
import { Confirm, Field, Form, Options, type Typed } from '../../parts/form.tsx'
import { Card, Heading } from '../../parts/layout.tsx'
import { Badge, Empty, Loaded, Problem } from '../../parts/states.tsx'
import { Table } from '../../parts/table.tsx'
import { call, type InputOf, type OutputOf } from '../../peer/api.ts'
import { type Action, useAction } from '../../peer/use-action.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { type Peer, reachOf, usePeers } from '../../peer/use-peers.ts'
import { timeOf } from '../../wording.ts'
import { AuditLog } from './audit.tsx'

export function MembersPage(): VNode {
  const peers = usePeers()
  const access = useAnswer('access', {}, ['peers', 'time']).value
  const action = useAction()
  const isAdmin = peers.value?.[0]?.admin
  const standingOf = ({ name }: Peer): Standing | undefined =>
    access?.members.find(({ peer }) => peer === name)
  return (
    <>
      <Heading title="Members">
        A member's level decides what its owner's agents may do at this peer.
      </Heading>
      <Problem error={action.error} />
      <div class="card">
        <Loaded answer={peers}>
          {rows => (
            <Table
              rows={rows}
              keyOf={peer => peer.peerId}
              empty=""
              columns={{
                Peer: peer => (
                  <span title={peer.peerId}>
                    {peer.name} {peer.admin && <Badge tone="plain">admin</Badge>}
                  </span>
                ),
                Link: peer => (
                  <Badge tone={peer.connected ? 'good' : 'warn'}>{reachOf(peer)}</Badge>
                ),
                'Level here': peer => <Level standing={standingOf(peer)} action={action} />,
                ...(isAdmin && {
                  Actions: (peer: Peer) =>
                    peer.link !== 'self' && <Powers peer={peer} action={action} />,
                }),
              }}
            />
          )}
        </Loaded>
      </div>
      {isAdmin && <Invite />}
      {isAdmin === false && (
        <Empty>
          Only an admin can invite and revoke. Open the console of one, or ask it to promote this
          peer.
        </Empty>
      )}
      {appPages.map(({ section, AccessCard }) => AccessCard && <AccessCard key={section} />)}
      <AuditLog />
    </>
  )
}

type Standing = OutputOf<'access'>['members'][number]

function Level({
  standing,
  action,
}: {
  standing: Standing | undefined
  action: Action
}): VNode | null {
  if (!standing) return null
  const { peer, level, why } = standing
  if (why === "this peer's owner") return <span>{level}</span>
  const set = ({ level: chosen }: Typed): Promise<void> =>
    action.run(() => call('access', { peer, level: chosen as InputOf<'access'>['level'] }))
  return <LevelChoice key={level} peer={peer} level={level} onSet={set} />
}

/** With a button, since the arrow keys pass through every level on their way. */
function LevelChoice(props: { peer: string; level: string; onSet(typed: Typed): void }): VNode {
  const [chosen, choose] = useState(props.level)
  return (
    <Form class="row" onSubmit={props.onSet}>
      <select
        name="level"
        aria-label={`Level of ${props.peer}`}
        value={chosen}
        onChange={event => choose(event.currentTarget.value)}
      >
        <Options values={['guest', 'member', 'owner']} />
      </select>
      {chosen !== props.level && (
        <button type="submit" class="primary">
          {chosen === 'owner' ? 'Give it full control' : 'Save'}
        </button>
      )}
    </Form>
  )
}

function Powers({ peer: { name, peerId, admin }, action }: { peer: Peer; action: Action }): VNode {
  return (
    <div class="row">
      <Confirm
        verb="Revoke"
        subject={name}
        onConfirm={() => action.run(() => call('revoke', { peer: peerId }))}
      >
        It is out of the network for good, and its links close. Agents that it holds stay there.
        Members that it invited remain.
      </Confirm>
      {!admin && (
        <Confirm
          verb="Promote"
          subject={name}
          onConfirm={() => action.run(() => call('promote', { peer: peerId }))}
        >
          As an admin it can let anyone in and put anyone out. Only revoking it takes that back.
        </Confirm>
      )}
    </div>
  )
}

function Invite(): VNode {
  const action = useAction()
  const [invited, setInvited] = useState<OutputOf<'invite'>>()
  async function invite({ level }: Typed): Promise<void> {
    setInvited(await call('invite', { level: level as InputOf<'invite'>['level'] }))
  }
  return (
    <Card title="Invite a peer">
      <Form class="row fields" onSubmit={typed => action.run(() => invite(typed))}>
        <Field label="Level">
          <select name="level">
            <Options values={['member', 'guest']} />
          </select>
        </Field>
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          Make a token
        </button>
      </Form>
      <Problem error={action.error} />
      {invited && (
        <>
          <p role="status">
            Run this on the other machine. It works once, until {timeOf(invited.expiresAt)}.
          </p>
          <Command text={`are up --join ${invited.token}`} />
        </>
      )}
    </Card>
  )
}
