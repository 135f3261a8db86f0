import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { passes, type TrafficFilter } from '../../../../../kernel/sniffing/traffic.ts'
import { useObserved } from '../../observable.ts'
import { Field, Form, type Typed } from '../../parts/form.tsx'
import { Card, Facts, Heading, Value } from '../../parts/layout.tsx'
import { AgentLink } from '../../parts/links.tsx'
import { Empty, Problem } from '../../parts/states.tsx'
import { linkTo } from '../../route.ts'
import { counted, timeOf } from '../../wording.ts'
import { Diagram } from './diagram.tsx'
import { type Recorded, record, recording, stopRecording } from './recording.ts'

export function RecordingDot(): VNode | null {
  const isOn = useObserved(recording).state === 'on'
  return isOn ? <span class="dot" aria-hidden="true" title="Recording" /> : null
}

export function SnifferPage({ subject }: { subject: string }): VNode {
  const { state, filter, traffic, dropped, coverage, error } = useObserved(recording)
  const [chosen, choose] = useState<Recorded>()
  useEffect(() => {
    if (subject) record({ agent: subject })
    else if (state === 'new') record({})
  }, [subject])
  const narrow = (narrower: TrafficFilter): void =>
    state === 'on' ? record(narrower) : recording.patch({ filter: narrower })
  const submit = ({ agent, conversation, only }: Typed): void =>
    narrow({
      agent: agent?.trim(),
      conversation: conversation?.trim(),
      only: only as TrafficFilter['only'],
    })
  const shown = traffic.filter(one => passes(one, filter))
  const buttons = (
    <>
      <button type="button" onClick={() => recording.patch({ traffic: [], dropped: 0 })}>
        Clear
      </button>
      <button
        type="button"
        class="primary"
        onClick={() => (state === 'on' ? stopRecording() : record(filter))}
      >
        {state === 'on' ? 'Stop' : 'Record'}
      </button>
    </>
  )
  const watching = coverage
    ? `Recording at ${namesOf(coverage.watched)}, until you stop it.`
    : 'Starting…'
  return (
    <>
      <Heading title="Sniffer" aside={buttons}>
        Your agents' messages and hand-overs. {state === 'off' ? 'Not recording.' : watching}
      </Heading>
      <Problem error={error} retry={() => record(filter)} />
      {state === 'on' && <Problem tone="warn" error={gapsIn(coverage?.unwatched)} />}
      {dropped > 0 && (
        <Problem
          tone="warn"
          error={`${counted(dropped, 'line')} came too fast, and had to be dropped. Filter by agent or conversation.`}
        />
      )}
      <div class="card">
        <Form class="row fields" onSubmit={submit}>
          <Field label="Agent, or the start of a name">
            <input name="agent" type="search" key={filter.agent} defaultValue={filter.agent} />
          </Field>
          <Field label="Conversation or protocol">
            <input
              name="conversation"
              type="search"
              key={filter.conversation}
              defaultValue={filter.conversation}
            />
          </Field>
          <Field label="Show">
            <select
              name="only"
              value={filter.only ?? ''}
              onChange={event => event.currentTarget.form?.requestSubmit()}
            >
              {(['', 'messages', 'ports', 'hops'] as const).map(only => (
                <option key={only} value={only}>
                  {only || 'messages and ports'}
                </option>
              ))}
            </select>
          </Field>
          <button type="submit">Filter</button>
        </Form>
        {shown.length > 0 ? (
          <Diagram traffic={shown} chosen={chosen} onChoose={choose} />
        ) : (
          <Empty>
            Nothing yet. <a href={linkTo('agents')}>Launch an agent</a>, and come back.
          </Empty>
        )}
      </div>
      {chosen && <Details chosen={chosen} narrow={narrow} />}
    </>
  )
}

const namesOf = (peers: string[]): string =>
  peers.length > 5 || peers.length === 0 ? counted(peers.length, 'peer') : peers.join(', ')

function gapsIn(unwatched: { peer: string; reason: string }[] = []): string {
  const lines = unwatched.slice(0, 3).map(({ peer, reason }) => `Not watching ${peer}. ${reason}`)
  if (unwatched.length > 3)
    lines.push(`Nor ${counted(unwatched.length - 3, 'other')}. \`are sniff\` lists them.`)
  return lines.join('\n')
}

function Details({
  chosen,
  narrow,
}: {
  chosen: Recorded
  narrow(filter: TrafficFilter): void
}): VNode {
  const { from, to, at } = chosen
  if (chosen.kind !== 'message') {
    const { agent, hop } = chosen
    const { port, refusal } =
      chosen.kind === 'port' ? chosen : { port: 'A hop', refusal: undefined }
    return (
      <Card title={port}>
        <Facts
          facts={{
            Agent: <AgentLink agent={agent} />,
            Hop: hop,
            From: from,
            To: to,
            Time: timeOf(at),
            Refusal: refusal,
          }}
        />
      </Card>
    )
  }
  const { performative, peer, conversationId, protocol, ontology, content, contentChars } = chosen
  const follow = conversationId && (
    <button type="button" onClick={() => narrow({ conversation: conversationId })}>
      Only this conversation
    </button>
  )
  return (
    <Card title={performative} aside={follow}>
      <Facts
        facts={{
          ...{ From: from, To: to, Delivered: `${timeOf(at)} at ${peer}` },
          ...{ Conversation: conversationId, Protocol: protocol, Ontology: ontology },
          Length: counted(contentChars, 'character'),
        }}
      />
      {content === undefined ? (
        <Empty>Neither agent is yours, so the content is not shown.</Empty>
      ) : (
        <Value value={content} />
      )}
    </Card>
  )
}
