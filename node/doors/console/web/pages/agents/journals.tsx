// An agent's logs and events, the newest first.
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { AreError } from '../../../../../errors.ts'
import { retentionLimits } from '../../../../../limits.ts'
import { CutText, Gaps } from '../../parts/cut.tsx'
import { Card } from '../../parts/layout.tsx'
import { Name } from '../../parts/links.tsx'
import { Loaded } from '../../parts/states.tsx'
import { Table } from '../../parts/table.tsx'
import { call } from '../../peer/api.ts'
import { type Answer, useLoaded } from '../../peer/use-answer.ts'
import { counted, timeOf } from '../../wording.ts'

type Props = { agent: string }

interface Journal<Item> {
  items: Item[]
  /** How many earlier ones the home has, and the page has no room for. */
  leftOut: number
  /** There may be later ones, which the next load brings. */
  isBehind: boolean
}

/** So the page has room for a whole log. */
const keptItems = retentionLimits.logLines.count

/** Only new items are asked for. */
function useJournal<Item extends { id: number }>(
  agent: string,
  pageAfter: (after: number, signal: AbortSignal) => Promise<{ items: Item[] }>,
): Answer<Journal<Item>> {
  return useLoaded<Journal<Item>>(agent, ['agents', 'time'], async (signal, last) => {
    let { items = [], leftOut = 0 } = last ?? {}
    // An agent that writes without pause must not keep this from ever returning.
    for (let pages = 0; pages < 8; pages++) {
      const page = await pageAfter(items[0]?.id ?? 0, signal)
      if (page.items.length === 0) return { items, leftOut, isBehind: false }
      const all = [...page.items.reverse(), ...items]
      items = all.slice(0, keptItems)
      leftOut += all.length - items.length
    }
    return { items, leftOut, isBehind: true }
  })
}

const catchingUp = 'Later ones are still being loaded.'

export function Logs({ agent }: Props): VNode {
  const lines = useJournal(agent, (after, signal) => call('logs', { agent, after }, { signal }))
  return (
    <Card title="Logs">
      <Loaded answer={lines}>
        {({ items, isBehind }) => {
          const gone = (items[0]?.id ?? 0) - items.length
          return (
            <>
              <Gaps
                gaps={[
                  gone > 0 && `No longer kept: ${counted(gone, 'earlier line')}.`,
                  isBehind && catchingUp,
                ]}
              />
              <Table
                rows={items}
                keyOf={line => line.id}
                place="logs"
                empty={
                  <>
                    Nothing yet. Its errors, and what it passes to <code>this.log</code>, come here.
                  </>
                }
                columns={{
                  Time: line => timeOf(line.at),
                  Peer: line => <Name>{line.peer}</Name>,
                  Line: line => (
                    <samp class={line.level}>
                      <CutText text={line.text} />
                    </samp>
                  ),
                }}
              />
            </>
          )
        }}
      </Loaded>
    </Card>
  )
}

export function Events({ agent }: Props): VNode | null {
  const hasGap = useRef(false)
  const events = useJournal(agent, (after, signal) =>
    call('events', { agent, after }, { signal }).catch(error => {
      if (!(error instanceof AreError && error.code === 'not-found')) throw error
      // Past a gap in what is kept, it goes on from the oldest that is left.
      hasGap.current = true
      return call('events', { agent }, { signal })
    }),
  )
  if (!events.value?.items.length) return null
  return (
    <Card title="Events">
      <Loaded answer={events}>
        {({ items, leftOut, isBehind }) => (
          <>
            <Gaps
              gaps={[
                hasGap.current && 'Some earlier events are no longer kept.',
                leftOut > 0 &&
                  `Not shown: ${counted(leftOut, 'earlier event')}. \`are events ${agent}\` prints them.`,
                isBehind && catchingUp,
              ]}
            />
            <Table
              rows={items}
              keyOf={event => event.id}
              place="events"
              empty=""
              columns={{
                Id: event => event.id,
                Value: event => (
                  <samp>
                    <CutText text={JSON.stringify(event.value) ?? 'undefined'} />
                  </samp>
                ),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  )
}
