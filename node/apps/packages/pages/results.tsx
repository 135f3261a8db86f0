import type { VNode } from 'preact'
import type { SearchAnswer } from '../../../../agents/apps/packages/formats/search.ts'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { PeerNames } from '../../../doors/console/web/parts/links.tsx'
import { Badge, Loading, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { counted } from '../../../doors/console/web/wording.ts'
import { whyWithheld } from '../wording.ts'
import { PackageLink } from './package-link.tsx'
import { type Hit, keyOf, type Search } from './searching.ts'

export function Results({ hits, isRunning, answer }: Search): VNode {
  const status = isRunning
    ? 'so far'
    : answer
      ? `from ${counted(answer.visited.length, 'peer')}`
      : 'before it stopped'
  const summary = (
    <span class="muted" role="status">
      {counted(hits.length, 'result')} {status}
    </span>
  )
  return (
    <Card title="Results" aside={summary}>
      <Problem tone="warn" error={answer && gapsIn(answer)} />
      {isRunning && hits.length === 0 ? (
        <Loading text="The agent is on its way…" />
      ) : (
        <Table
          rows={hits}
          keyOf={(hit: Hit) => keyOf(hit)}
          empty="Nothing fits. Try other words, or ask for less."
          columns={{
            Package: hit => <Finding {...hit} />,
            'Held by': hit => <PeerNames peers={hit.peers} />,
          }}
        />
      )}
      {answer?.more && (
        <p class="muted">More packages fit. Raise “Most results”, or narrow the question.</p>
      )}
      {answer && answer.untried.length > 0 && (
        <details>
          <summary>{counted(answer.untried.length, 'package')} could not be checked</summary>
          <Table
            rows={answer.untried}
            empty=""
            columns={{ Package: one => `${one.name}@${one.version}`, Why: one => one.reason }}
          />
        </details>
      )}
    </Card>
  )
}

function Finding({ name, version, description, importLine, call, lines, conflicts }: Hit): VNode {
  return (
    <div class="finding">
      <div>
        <PackageLink name={name} version={version} />{' '}
        {conflicts && <Badge tone="warn">peers hold different files</Badge>}
      </div>
      <div class="muted">{description}</div>
      {call && <pre>{`${importLine}\n${call}`}</pre>}
      {lines?.length ? (
        <pre>{lines.map(({ file, line, text }) => `${file}:${line}: ${text}`).join('\n')}</pre>
      ) : null}
    </div>
  )
}

function gapsIn({ missed, absent, withheld }: SearchAnswer): string {
  return [
    ...missed.map(({ peer, reason }) => `${peer} was not searched: ${reason}`),
    ...absent.slice(0, 5).map(({ name, version, peer }) => `${peer} last had ${name}@${version}.`),
    ...withheld
      .slice(0, 5)
      .map(({ name, addedBy }) => `${name} from ${addedBy} is left out: ${whyWithheld}.`),
  ].join('\n')
}
