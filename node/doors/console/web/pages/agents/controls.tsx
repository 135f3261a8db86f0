import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Confirm, Field, Form, Options, type Typed } from '../../parts/form.tsx'
import { Card, Value } from '../../parts/layout.tsx'
import { Problem } from '../../parts/states.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { reachableNames, usePeers } from '../../peer/use-peers.ts'
import { valueIn } from '../../wording.ts'

interface ControlsProps {
  agent: string
  at: string | undefined
  state: string | undefined
}

export function Controls({ agent, at, state }: ControlsProps): VNode {
  const action = useAction()
  const elsewhere = reachableNames(usePeers().value).filter(name => name !== at)
  const order = state === 'suspended' ? 'resume' : 'suspend'
  return (
    <>
      <div class="row" aria-busy={action.isBusy}>
        <button type="button" onClick={() => action.run(() => call(order, { agent }))}>
          {order === 'resume' ? 'Resume' : 'Suspend'}
        </button>
        {elsewhere.length > 0 && (
          <Form
            class="row"
            onSubmit={({ peer = '' }) => action.run(() => call('move', { agent, peer }))}
          >
            <button type="submit">Move to</button>
            <select name="peer" aria-label="Destination">
              <Options values={elsewhere} />
            </select>
          </Form>
        )}
        <Confirm
          verb="Kill"
          subject={agent}
          onConfirm={() => action.run(() => call('kill', { agent }))}
        >
          It ends for good. Its logs and events stay at its home.
        </Confirm>
      </div>
      <Problem error={action.error} />
    </>
  )
}

const replyMs = 10_000

export function SendMessage({ agent }: { agent: string }): VNode {
  const action = useAction()
  const [outcome, setOutcome] = useState<OutputOf<'send'>>()

  async function send({ performative, content, wait }: Typed): Promise<void> {
    setOutcome(undefined)
    const draft = { performative: performative?.trim(), content: valueIn(content, 'Content') }
    setOutcome(await call('send', { agent, ...draft, wait: Boolean(wait), timeoutMs: replyMs }))
  }

  return (
    <Card title="Send a message">
      <Form onSubmit={typed => action.run(() => send(typed))}>
        <Field label="Performative">
          <input name="performative" defaultValue="request" />
        </Field>
        <Field label="Content (JSON)">
          <textarea name="content" class="code" rows={3} placeholder='{"hello": "there"}' />
        </Field>
        <div class="row">
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Send
          </button>
          <label>
            <input type="checkbox" name="wait" defaultChecked /> Wait {replyMs / 1000} s for a reply
          </label>
        </div>
      </Form>
      <Problem error={action.error} />
      {outcome && <Outcome outcome={outcome} />}
    </Card>
  )
}

function Outcome({ outcome }: { outcome: OutputOf<'send'> }): VNode {
  if ('delivered' in outcome) {
    const text = outcome.delivered
      ? 'Delivered, with no reply so far.'
      : 'It waits until the agent can be reached.'
    return <p role="status">{text}</p>
  }
  return (
    <>
      <p role="status">
        <strong>{outcome.performative}</strong> from {outcome.sender}
      </p>
      <Value value={outcome.content} />
    </>
  )
}
