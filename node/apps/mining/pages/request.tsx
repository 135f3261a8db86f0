import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import type { MiningQuestion } from '../../../../agents/apps/mining/formats/mining.ts'
import { useObserved } from '../../../doors/console/web/observable.ts'
import { ActionButton } from '../../../doors/console/web/parts/action-button.tsx'
import { Field, Form } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import {
  Badge,
  Empty,
  Loading,
  Problem,
  type Tone,
} from '../../../doors/console/web/parts/states.tsx'
import { call, type OutputOf } from '../../../doors/console/web/peer/api.ts'
import { connection } from '../../../doors/console/web/peer/connection.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { Outcome } from './outcome.tsx'
import { type Followed, followed, open, watch } from './requests.ts'

type Row = OutputOf<'history'>[number]
type Status = Row['status'] | NonNullable<Row['verdict']> | 'cancelled' | 'waits for your answer'

const tones: Record<Status, Tone> = {
  running: 'busy',
  solved: 'good',
  accepted: 'good',
  planned: 'plain',
  rejected: 'plain',
  unsolved: 'warn',
  failed: 'bad',
  cancelled: 'plain',
  'waits for your answer': 'warn',
}

export function StatusBadge({ row }: { row: Row }): VNode {
  const { verdict, cancelled, asking } = row
  const status =
    verdict ?? (cancelled && 'cancelled') ?? (asking && 'waits for your answer') ?? row.status
  return <Badge tone={tones[status]}>{status}</Badge>
}

export function RequestPage({ id }: { id: number }): VNode {
  const latest = useObserved(followed)
  const isLive = useObserved(connection).state === 'live'
  useLayoutEffect(() => (isLive ? watch(id) : undefined), [id, isLive])
  const { steps, status, missing, question, mined, error }: Followed =
    latest.id === id ? latest : { steps: [] }
  const history = useAnswer('history', {}, ['agents', 'time'])
  useLayoutEffect(() => void history.reload(), [mined, question])
  const row = history.value?.find(other => other.id === id)
  return (
    <>
      <Heading title={`Request ${id}`} aside={<a href={linkTo('mining')}>All requests</a>}>
        {row && <StatusBadge row={row} />} {row?.request}
      </Heading>
      <Problem error={error} retry={() => open(id)} />
      <div class="split">
        <div class="stack">
          {question && <Question key={JSON.stringify(question)} id={id} question={question} />}
          {mined && <Outcome mined={mined} />}
          {!mined && !error && !question && (
            <div class="card">
              <Loading text={status ?? 'The agents are at work…'} />
              <Problem tone="warn" error={missing} />
              <Cancel id={id} />
            </div>
          )}
        </div>
        <Card title="Progress">
          {steps.length === 0 && <Empty>Steps show here as they happen, and are not kept.</Empty>}
          <ol class="steps" aria-live="polite">
            {steps.map((step, at) => (
              <li key={at}>{step}</li>
            ))}
          </ol>
        </Card>
      </div>
    </>
  )
}

function Cancel({ id }: { id: number }): VNode {
  return (
    <div class="row">
      <ActionButton act={() => call('mine-cancel', { id })}>Cancel the request</ActionButton>
    </div>
  )
}

function Question({ id, question }: { id: number; question: MiningQuestion }): VNode {
  const action = useAction()
  const reply = (answer?: string): Promise<unknown> => call('mine-answer', { id, answer })
  const isChoice = question.kind === 'which'
  return (
    <Card title="A question for you">
      <p role="alert">
        {isChoice
          ? `Several programs fit. What should ${question.args} give?`
          : `No function was found for "${question.missing}".`}
      </p>
      {isChoice && (
        <div class="row">
          {question.results.map(result => (
            <ActionButton key={result} class="code" act={() => reply(result)}>
              {result}
            </ActionButton>
          ))}
        </div>
      )}
      <Form
        class="row fields"
        draft={`answer to ${JSON.stringify([id, question])}`}
        onSubmit={({ answer }) => action.run(() => reply(answer))}
      >
        <Field label={isChoice ? 'Another value' : "Other words for it, or a package's name"}>
          <input name="answer" required />
        </Field>
        <button type="submit" aria-busy={action.isBusy}>
          Answer
        </button>
        <ActionButton act={() => reply()}>{isChoice ? 'Any will do' : 'Give up'}</ActionButton>
      </Form>
      <Problem error={action.error} />
    </Card>
  )
}
