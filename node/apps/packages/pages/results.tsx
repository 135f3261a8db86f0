import type { VNode } from 'preact'
import type { FoundExport, SearchAnswer } from '../../../../agents/apps/packages/formats/search.ts'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { PeerNames } from '../../../doors/console/web/parts/links.tsx'
import { Badge, Loading, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { counted } from '../../../doors/console/web/wording.ts'
import { incompleteness, labelOf } from '../search-wording.ts'
import { whyWithheld } from '../wording.ts'
import { PackageLink } from './package-link.tsx'
import { type Hit, keyOf, type Search } from './searching.ts'

export function Results({ hits, isRunning, answer }: Search): VNode {
  const status = isRunning
    ? 'so far'
    : answer
      ? `from ${counted(answer.visited.length, 'peer')}${answer.complete ? '' : ', incomplete'}`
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
          empty={
            answer?.complete
              ? 'Nothing fits. Try other words, or ask for less.'
              : 'Nothing was found in what was searched.'
          }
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
            columns={{ Package: one => labelOf(one), Why: one => one.reason }}
          />
        </details>
      )}
    </Card>
  )
}

function Finding(hit: Hit): VNode {
  const { name, version, description, importLine, call, lines, conflicts, exports = [], tree } = hit
  return (
    <div class="finding">
      <div>
        {tree ? <strong>{labelOf(hit)}</strong> : <PackageLink name={name} version={version} />}{' '}
        {conflicts && <Badge tone="warn">peers hold different files</Badge>}
      </div>
      <div class="muted">{tree ?? description}</div>
      {exports.map(found => (
        <pre key={`${found.export} ${found.method} ${found.file}`}>
          {usageOf(found, tree !== undefined)}
        </pre>
      ))}
      {hit.file && <code>{`${hit.file}:${hit.line}`}</code>}
      {call && <pre>{`${importLine}\n${call}`}</pre>}
      {lines?.length ? (
        <pre>{lines.map(({ file, line, text }) => `${file}:${line}: ${text}`).join('\n')}</pre>
      ) : null}
    </div>
  )
}

function usageOf(found: FoundExport, isInTree: boolean): string {
  const { signature = found.export, summary, importLine, file, line } = found
  return [isInTree && `// ${file}:${line}`, importLine, summary && `// ${summary}`, signature]
    .filter(Boolean)
    .join('\n')
}

function gapsIn(answer: SearchAnswer): string {
  const { complete, missed, absent, withheld } = answer
  return [
    ...(complete ? [] : [incompleteness(answer)]),
    ...missed.map(({ peer, reason }) => `${peer} was not searched: ${reason}`),
    ...absent.slice(0, 5).map(({ name, version, peer }) => `${peer} last had ${name}@${version}.`),
    ...withheld
      .slice(0, 5)
      .map(({ name, addedBy }) => `${name} from ${addedBy} is left out: ${whyWithheld}.`),
  ].join('\n')
}
