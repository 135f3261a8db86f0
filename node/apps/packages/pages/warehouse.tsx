import type { VNode } from 'preact'
import { useObserved } from '../../../doors/console/web/observable.ts'
import type { Typed } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { AgentLink } from '../../../doors/console/web/parts/links.tsx'
import { type MapPeer, PeerMap } from '../../../doors/console/web/parts/peer-map.tsx'
import { Empty, Loaded } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { useHops } from '../../../doors/console/web/peer/use-hops.ts'
import { type Peer, reachOf, usePeers } from '../../../doors/console/web/peer/use-peers.ts'
import { setParams, useParams } from '../../../doors/console/web/route.ts'
import { PackagePage } from './package.tsx'
import { PackageLink } from './package-link.tsx'
import { Results } from './results.tsx'
import { questionFields, SearchForm } from './search-form.tsx'
import { type Search, searches, searchFor, startSearch } from './searching.ts'

export function WarehousePage({ subject }: { subject: string }): VNode {
  return subject ? <PackagePage spec={subject} /> : <SearchPage />
}

function SearchPage(): VNode {
  const params = useParams()
  const typed = questionIn(params)
  const current = searchFor(typed, useObserved(searches))
  const hasQuestion = Object.values(typed).some(Boolean)
  function search(next: Typed): void {
    setParams({ ...questionIn(next), from: undefined }, { isStep: true })
    void startSearch(questionIn(next))
  }
  return (
    <>
      <Heading title="Warehouse">
        A CRAgent carries your question from peer to peer, and mails home what it finds.
      </Heading>
      <div class="split">
        <div class="stack">
          <SearchForm typed={typed} isRunning={current?.isRunning ?? false} onSearch={search} />
          {current && <Results {...current} />}
          {!current && hasQuestion && <Empty>Press Search to ask this.</Empty>}
          {!current && !hasQuestion && <Shelf />}
        </div>
        <Journey {...current} />
      </div>
    </>
  )
}

function questionIn(given: Typed): Typed {
  return Object.fromEntries(questionFields.map(name => [name, given[name]]))
}

function Journey({ stops = [], agents = [], isRunning }: Partial<Search>): VNode {
  const peers = usePeers()
  const hops = useHops('CRAgent')
  function onMap(peer: Peer): MapPeer {
    const stop = stops.find(({ name }) => name === peer.name)
    if (!stop) return { ...peer, tone: 'plain', figure: '', note: reachOf(peer) }
    const isLeftUndone = stop.tone === 'busy' && !isRunning
    return {
      ...peer,
      ...stop,
      ...(isLeftUndone && { tone: 'warn', figure: '✗', note: 'not finished' }),
    }
  }
  return (
    <Card title="Journey">
      <Loaded answer={peers}>
        {all => <PeerMap peers={all.map(onMap)} hops={hops} height={300} />}
      </Loaded>
      {agents.length > 0 && (
        <p class="row">
          {agents.map(agent => (
            <AgentLink key={agent} agent={agent} />
          ))}
        </p>
      )}
    </Card>
  )
}

function Shelf(): VNode {
  const held = useAnswer('list', {}, ['packages'])
  return (
    <Card title="At this peer">
      <Loaded answer={held}>
        {rows => (
          <Table
            rows={rows}
            place="from"
            empty={
              <>
                No packages here yet. Add some with <code>are add node_modules</code>, or search the
                other peers.
              </>
            }
            columns={{
              Package: row => <PackageLink name={row.name} version={row.version} />,
              Description: row => row.description,
            }}
          />
        )}
      </Loaded>
    </Card>
  )
}
