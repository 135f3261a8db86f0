import type { VNode } from 'preact'
import { CutList, Gaps } from '../../parts/cut.tsx'
import { Field, Form, type Typed } from '../../parts/form.tsx'
import { Card, Value } from '../../parts/layout.tsx'
import { Problem } from '../../parts/states.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { counted, timeOf, valueIn } from '../../wording.ts'

export function Messages({ agent, isOver }: { agent: string; isOver: boolean }): VNode | null {
  const { value: exchanges = [], error } = useAnswer('exchanges', { agent }, ['exchanges', 'time'])
  if (isOver && exchanges.length === 0) return null
  return (
    <Card title="Messages">
      {!isOver && <Send agent={agent} />}
      <Problem error={error} />
      <CutList items={exchanges} most={5}>
        {shown => (
          <ol class="steps" aria-live="polite">
            {shown.map(exchange => (
              <Exchange key={exchange.id} {...exchange} />
            ))}
          </ol>
        )}
      </CutList>
    </Card>
  )
}

function Send({ agent }: { agent: string }): VNode {
  const action = useAction()
  const send = ({ performative, content }: Typed): Promise<unknown> =>
    call('begin-exchange', {
      agent,
      performative: performative?.trim(),
      content: valueIn(content, 'Content'),
    })
  return (
    <Form draft={`message to ${agent}`} onSubmit={typed => action.run(async () => send(typed))}>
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
        <Problem error={action.error} />
      </div>
    </Form>
  )
}

function Exchange(exchange: OutputOf<'exchanges'>[number]): VNode {
  const { performative, sentAt, content, hasLeft, replies, droppedReplies } = exchange
  return (
    <li class="finding">
      <details>
        <summary>
          Your {performative} of {timeOf(sentAt)}
        </summary>
        <Value value={content} />
      </details>
      <Gaps
        gaps={[
          droppedReplies > 0 &&
            `No longer kept: ${counted(droppedReplies, 'earlier reply', 'earlier replies')}.`,
        ]}
      />
      {replies.map((reply, at) => (
        <div key={at} class="finding">
          <p>
            <strong>{reply.performative}</strong> from {reply.sender}
          </p>
          <Value value={reply.content} />
        </div>
      ))}
      {replies.length === 0 && (
        <p class="muted">
          {hasLeft
            ? 'Delivered, with no reply so far.'
            : 'It waits until the agent can be reached.'}
        </p>
      )}
    </li>
  )
}
