import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { homeOf } from '../../../../../../agents/formats/names.ts'
import { AreError } from '../../../../../errors.ts'
import { concernsOf } from '../../../concerns.ts'
import { Heading } from '../../parts/layout.tsx'
import { Empty, Loaded, Problem } from '../../parts/states.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAnswer, useLoaded } from '../../peer/use-answer.ts'
import { linkTo } from '../../route.ts'
import { Controls, Rescue } from './controls.tsx'
import { Events, Logs } from './journals.tsx'
import { JourneyCards, PastSteps } from './journey.tsx'
import { LifeBadge } from './life-badge.tsx'
import { Messages } from './messages.tsx'
import { Checkpoints, Credits, Result, TravelLog } from './records.tsx'
import { Failures, Route, State } from './state.tsx'

type Found = OutputOf<'find-agent'> & {
  inspection?: OutputOf<'inspect'>
  /** Its host does not let this peer's user look at it. */
  isClosed?: boolean
}

export function AgentPage({ agent }: { agent: string }): VNode {
  const found = useLoaded<Found>(agent, ['agents', 'time'], (signal, last) =>
    find(agent, signal, last),
  )
  const { value } = found
  const sniff = (
    <a href={linkTo('sniffer', '', { agent: value?.agent ?? agent })}>Sniff its traffic</a>
  )
  return (
    <>
      <Heading title={value?.agent ?? agent} aside={sniff}>
        {value && <LifeBadge row={value} />} {value && value.state !== 'lost' && `at ${value.at}`}
      </Heading>
      {/* A later agent of the same name shares nothing with this one. */}
      <Loaded answer={found}>{one => <Agent key={one.born} found={one} />}</Loaded>
    </>
  )
}

async function find(agent: string, signal: AbortSignal, last?: Found): Promise<Found> {
  const found = await call('find-agent', { agent }, { signal })
  if (!found.confirmed || found.state === 'ended') return found
  // Each refusal goes into its host's audit log.
  if (last?.isClosed && last.at === found.at) return { ...found, isClosed: true }
  try {
    return { ...found, inspection: await call('inspect', { agent }, { signal }) }
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    if (error.code === 'forbidden') return { ...found, isClosed: true }
    // It has ended since it was found.
    if (error.code === 'conflict') return call('find-agent', { agent }, { signal })
    throw error
  }
}

function Agent({ found }: { found: Found }): VNode {
  const { agent, at, state, inspection, isClosed, confirmed } = found
  const owner = useAnswer('owner', {}).value
  const firstSeenAt = useRef(at).current
  const isOwn =
    owner && [owner, ...owner.actsFor].some(({ peers }) => peers.includes(homeOf(agent)))
  const isOver = state === 'ended'
  const isAway = !isOver && (state === 'lost' || (!confirmed && found.unreachable === true))
  return (
    <>
      <Problem
        error={concernsOf(found).join(' ')}
        tone={state === 'lost' || !isAway ? 'bad' : 'warn'}
      />
      {isAway && isOwn && <Rescue agent={agent} at={at} isLost={state === 'lost'} />}
      {!isOver && !isAway && !isClosed && (
        <Controls agent={agent} at={at} state={state} refuses={inspection?.refuses} />
      )}
      <div class="split">
        <div class="stack">
          {isClosed && (
            <p class="card" role="status">
              {at === firstSeenAt ? `It is at ${at}` : `Moved to ${at}`}, where only its owner may
              look at it or give it orders.
            </p>
          )}
          {inspection && (inspection.setAside.length > 0 || found.failedMove) && (
            <Failures agent={agent} setAside={inspection.setAside} journey={inspection.journey} />
          )}
          {inspection?.journey && <JourneyCards journey={inspection.journey} />}
          {inspection && <State inspection={inspection} />}
          {isOver && isOwn && <Result agent={agent} />}
          {isOver && isOwn && <PastSteps agent={agent} />}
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
          <Messages agent={agent} isOver={isOver} />
          {inspection && <Route inspection={inspection} />}
          {inspection && <Credits at={inspection.at} home={homeOf(agent)} />}
          {isOwn && <Checkpoints agent={agent} />}
        </div>
      </div>
    </>
  )
}
