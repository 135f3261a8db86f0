import type { VNode } from 'preact'
import { Field, Form, Options, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { reachableNames, usePeers } from '../../../doors/console/web/peer/use-peers.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { linesOf, timeOf } from '../../../doors/console/web/wording.ts'
import { RequestPage, StatusBadge } from './request.tsx'
import { request } from './requests.ts'

export function MiningPage({ subject }: { subject: string }): VNode {
  if (/^\d+$/.test(subject)) return <RequestPage id={Number(subject)} />
  return (
    <>
      <Heading title="Mining">
        Say what a function is to do, and agents compose it from the network's packages.
      </Heading>
      <RequestForm />
      <History />
    </>
  )
}

export function QuestionDot(): VNode | null {
  const isAsking = useAnswer('history', {}, ['time']).value?.some(row => row.asking)
  return isAsking ? <span class="dot" role="img" aria-label="A question waits" /> : null
}

/** Its text stays, so that a request that found nothing can be changed and asked again. */
function RequestForm(): VNode {
  const action = useAction()
  const servers = reachableNames(usePeers().value)
  async function submit(typed: Typed): Promise<void> {
    const input = {
      request: typed.request ?? '',
      examples: linesOf(typed.examples),
      server: typed.server,
    }
    location.hash = linkTo('mining', await request(input))
  }
  return (
    <Form class="card" draft="mining request" onSubmit={typed => action.run(() => submit(typed))}>
      <div class="row fields">
        <Field label="What it does">
          <input name="request" required placeholder="strip the html tags, then make a slug" />
        </Field>
        <Field label="Work at">
          <select name="server">
            <Options values={servers} />
          </select>
        </Field>
      </div>
      <Field label="Examples, one to a line: arguments => result. Without any, you get only a plan">
        <textarea
          name="examples"
          class="code"
          rows={3}
          placeholder='"<b>Hello</b> World" => "hello-world"'
        />
      </Field>
      <Problem error={action.error} />
      <div>
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          Mine
        </button>
      </div>
    </Form>
  )
}

function History(): VNode {
  const history = useAnswer('history', {}, ['agents', 'time'])
  return (
    <Card title="Earlier requests">
      <Loaded answer={history}>
        {rows => (
          <Table
            rows={rows.toSorted((one, other) => other.id - one.id)}
            place="from"
            keyOf={row => row.id}
            empty="None yet. Make the first above."
            columns={{
              Request: row => <a href={linkTo('mining', row.id)}>{row.request}</a>,
              Status: row => <StatusBadge row={row} />,
              Program: row => row.expression && <code>{row.expression}</code>,
              Asked: row => timeOf(row.askedAt),
            }}
          />
        )}
      </Loaded>
    </Card>
  )
}
