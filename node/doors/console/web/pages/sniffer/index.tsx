import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { passes, type TrafficFilter } from '../../../../../kernel/sniffing/traffic.ts'
import { useObserved } from '../../observable.ts'
import { Gaps } from '../../parts/cut.tsx'
import { ChoiceFilter, TextFilter } from '../../parts/filters.tsx'
import { Heading } from '../../parts/layout.tsx'
import { Empty, Problem } from '../../parts/states.tsx'
import { linkTo, useParams } from '../../route.ts'
import { counted, timeOf } from '../../wording.ts'
import { Details } from './details.tsx'
import { Diagram } from './diagram.tsx'
import {
  clearRecording,
  keptLines,
  type Recorded,
  record,
  recording,
  stopRecording,
} from './recording.ts'

const kinds = { '': 'messages and ports', messages: 'messages', ports: 'ports', hops: 'hops' }

export function RecordingDot(): VNode | null {
  const isOn = useObserved(recording).state === 'on'
  return isOn ? <span class="dot" aria-hidden="true" title="Recording" /> : null
}

export function SnifferPage(): VNode {
  const { state, traffic, dropped, forgotten, pauses, coverage, error } = useObserved(recording)
  const { agent, conversation, only = '' } = useParams()
  const [chosen, choose] = useState<Recorded>()
  useEffect(() => {
    if (state === 'new') record()
  }, [])
  const filter = {
    agent: agent?.trim(),
    conversation: conversation?.trim(),
    only: (Object.hasOwn(kinds, only) && only) || undefined,
  } as TrafficFilter
  const shown = traffic.filter(one => passes(one, filter))
  const hidden = traffic.filter(one => passes(one, {})).length
  const buttons = (
    <>
      <button type="button" onClick={clearRecording}>
        Clear
      </button>
      <button type="button" class="primary" onClick={state === 'on' ? stopRecording : record}>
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
        Your agents' messages and hand-overs.{' '}
        {state === 'on' || state === 'new' ? watching : 'Not recording.'}
      </Heading>
      <Problem error={error} retry={record} />
      <Gaps
        gaps={[
          ...(state === 'on' ? unwatchedIn(coverage?.unwatched) : []),
          ...pauses.map(
            ({ from, to }) => `Nothing was recorded from ${timeOf(from)} to ${timeOf(to)}.`,
          ),
          dropped > 0 &&
            `${counted(dropped, 'line')} came too fast to record. \`are sniff --agent NAME\` takes only one agent's.`,
          forgotten > 0 &&
            `Only the last ${counted(keptLines, 'line')} are kept, and ${counted(forgotten, 'earlier one')} had to go.`,
        ]}
      />
      <div class="card">
        <search class="row fields">
          <TextFilter name="agent" label="Agent, or the start of a name" />
          <TextFilter name="conversation" label="Conversation or protocol" />
          <ChoiceFilter name="only" label="Show" choices={kinds} />
        </search>
        {shown.length > 0 && (
          <Diagram key={JSON.stringify(filter)} traffic={shown} chosen={chosen} onChoose={choose} />
        )}
        {shown.length === 0 && hidden > 0 && (
          <Empty>
            The filter hides {counted(hidden, 'recorded line')}.{' '}
            <a href={linkTo('sniffer')}>Show all</a>
          </Empty>
        )}
        {hidden + shown.length === 0 && (
          <Empty>
            Nothing yet. <a href={linkTo('agents')}>Launch an agent</a>, and come back.
          </Empty>
        )}
      </div>
      {chosen && <Details chosen={chosen} />}
    </>
  )
}

const namesOf = (peers: string[]): string =>
  peers.length > 5 || peers.length === 0 ? counted(peers.length, 'peer') : peers.join(', ')

function unwatchedIn(unwatched: { peer: string; reason: string }[] = []): string[] {
  const reasons = new Set(unwatched.map(({ reason }) => reason))
  return [...reasons].map(reason => {
    const peers = unwatched.filter(one => one.reason === reason).map(({ peer }) => peer)
    return `Not watching ${peers.join(', ')}. ${reason}`
  })
}
