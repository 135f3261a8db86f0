import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useObserved } from '../../../doors/console/web/observable.ts'
import { Field, Form } from '../../../doors/console/web/parts/form.tsx'
import { Card, Heading } from '../../../doors/console/web/parts/layout.tsx'
import { AgentLink } from '../../../doors/console/web/parts/links.tsx'
import { type MapPeer, PeerMap } from '../../../doors/console/web/parts/peer-map.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { useHops } from '../../../doors/console/web/peer/use-hops.ts'
import { type Peer, reachOf, usePeers } from '../../../doors/console/web/peer/use-peers.ts'
import { PackagePage } from './package.tsx'
import { PackageLink } from './package-link.tsx'
import { Results } from './results.tsx'
import { type Search, search, startSearch, stopSearch } from './searching.ts'

export function WarehousePage({ subject }: { subject: string }): VNode {
  return subject ? <PackagePage spec={subject} /> : <SearchPage />
}

function SearchPage(): VNode {
  const current = useObserved(search)
  const hasSearched = current.isRunning || current.agents.length > 0 || current.answer
  return (
    <>
      <Heading title="Warehouse">
        A CRAgent carries your question from peer to peer, and mails home what it finds.
      </Heading>
      <div class="split">
        <div class="stack">
          <SearchForm {...current} />
          <Problem error={current.error} />
          {hasSearched ? <Results {...current} /> : <Shelf />}
        </div>
        <Journey {...current} />
      </div>
    </>
  )
}

function SearchForm({ typed, isRunning }: Search): VNode {
  const [wasNarrowed] = useState(Object.keys(typed).some(name => name !== 'words'))
  return (
    <Form class="card" onSubmit={startSearch}>
      <div class="row fields">
        <Field label="Words">
          <input name="words" type="search" placeholder="parse yaml" defaultValue={typed.words} />
        </Field>
        <button type="submit" class="primary" aria-busy={isRunning}>
          Search
        </button>
        {isRunning && (
          <button type="button" onClick={stopSearch}>
            Stop
          </button>
        )}
      </div>
      <details open={wasNarrowed}>
        <summary>By example, source, export or manifest</summary>
        <div class="stack">
          <Field label="Examples, one to a line: arguments => result">
            <textarea
              name="examples"
              class="code"
              rows={2}
              placeholder='"kitten", "sitting" => 3'
              defaultValue={typed.examples}
            />
          </Field>
          <div class="row fields">
            <Field label="Pattern in the source">
              <input name="grep" class="code" placeholder="eval\(" defaultValue={typed.grep} />
            </Field>
            <Field label="Name of an export">
              <input name="export" class="code" placeholder="chunk" defaultValue={typed.export} />
            </Field>
          </div>
          <label>
            <input name="ignoreCase" type="checkbox" defaultChecked={Boolean(typed.ignoreCase)} />{' '}
            The pattern ignores case
          </label>
          <div class="row fields">
            <Field label="Predicate on the manifest">
              <input
                name="where"
                class="code"
                placeholder='pkg.license === "MIT"'
                defaultValue={typed.where}
              />
            </Field>
            <Field label="Most results">
              <input name="limit" type="number" min={1} defaultValue={typed.limit} />
            </Field>
          </div>
        </div>
      </details>
    </Form>
  )
}

function Journey({ stops, agents }: Search): VNode {
  const peers = usePeers()
  const hops = useHops('CRAgent')
  const onMap = (peer: Peer): MapPeer => ({
    ...peer,
    ...(stops.get(peer.name) ?? { tone: 'plain', figure: '', note: reachOf(peer) }),
  })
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
