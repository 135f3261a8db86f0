import type { VNode } from 'preact'
import type { FoundExport, SearchAnswer } from '../../../../agents/apps/packages/formats/search.ts'
import { Gaps } from '../../../doors/console/web/parts/cut.tsx'
import { Card, Value } from '../../../doors/console/web/parts/layout.tsx'
import { Name, PeerNames } from '../../../doors/console/web/parts/links.tsx'
import { Badge, Loading, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { counted, timeOf } from '../../../doors/console/web/wording.ts'
import { groupBy } from '../../../group-by.ts'
import { incompleteness, labelOf } from '../search-wording.ts'
import { whyWithheld } from '../wording.ts'
import { PackageLink } from './package-link.tsx'
import { type Hit, keyOf, type Search } from './searching.ts'

export function Results({ hits, isRunning, answer, error, askedAt }: Search): VNode {
  if (error && hits.length === 0) return <Problem error={error} />
  const status = isRunning
    ? 'so far'
    : answer
      ? `from ${counted(answer.visited.length, 'peer')}${answer.complete ? '' : ', incomplete'}`
      : 'before it stopped'
  const summary = (
    <span class="muted" role="status">
      {counted(hits.length, 'result')} {status} · {timeOf(askedAt)}
    </span>
  )
  return (
    <Card title="Results" aside={summary}>
      <Problem error={error} />
      {answer && <Gaps gaps={gapsIn(answer)} />}
      {!answer && !isRunning && (
        <Gaps gaps={['The search was stopped before its end, so more may fit.']} />
      )}
      {isRunning && hits.length === 0 ? (
        <Loading text="The agent is on its way…" />
      ) : (
        <Table
          rows={hits}
          place="from"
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
      {answer && answer.untried.length > 0 && <Unchecked untried={answer.untried} />}
    </Card>
  )
}

/** Each peer that holds a package may report it. */
function Unchecked({ untried }: Pick<SearchAnswer, 'untried'>): VNode {
  const packages = [...groupBy(untried, labelOf)]
  return (
    <details>
      <summary>{counted(packages.length, 'package')} could not be checked</summary>
      <Table
        rows={packages}
        empty=""
        columns={{
          Package: ([label]) => <Name>{label}</Name>,
          Why: ([, reports]) => [...new Set(reports.map(({ reason }) => reason))].join(' '),
        }}
      />
    </details>
  )
}

function Finding(hit: Hit): VNode {
  const {
    name,
    version,
    description,
    importLine,
    call,
    lines = [],
    conflicts,
    exports = [],
    tree,
  } = hit
  const unshown = (hit.lineCount ?? 0) - lines.length
  return (
    <div class="finding">
      <div>
        {tree ? <strong>{labelOf(hit)}</strong> : <PackageLink name={name} version={version} />}{' '}
        {conflicts && <Badge tone="warn">peers hold different files</Badge>}
      </div>
      <div class="muted">{tree ?? description}</div>
      {exports.map(found => (
        <Value
          key={`${found.export} ${found.method} ${found.file}`}
          value={usageOf(found, tree !== undefined)}
        />
      ))}
      {hit.file && <code>{`${hit.file}:${hit.line}`}</code>}
      {call && <Value value={`${importLine}\n${call}`} />}
      {lines.length > 0 && (
        <Value value={lines.map(({ file, line, text }) => `${file}:${line}: ${text}`).join('\n')} />
      )}
      {unshown > 0 && (
        <div class="muted">
          And {counted(unshown, 'more line')}. A narrower pattern shows others.
        </div>
      )}
    </div>
  )
}

function usageOf(found: FoundExport, isInTree: boolean): string {
  const { signature = found.export, summary, importLine, file, line } = found
  return [isInTree && `// ${file}:${line}`, importLine, summary && `// ${summary}`, signature]
    .filter(Boolean)
    .join('\n')
}

function gapsIn(answer: SearchAnswer): string[] {
  const { more, missed, absent, withheld } = answer
  const some = (lines: string[]): string[] =>
    lines.length > 6 ? [...lines.slice(0, 5), `Likewise for ${lines.length - 5} more.`] : lines
  return [
    incompleteness(answer),
    more ? 'More packages fit. Raise “Most results”, or narrow the question.' : '',
    ...missed.map(({ peer, reason }) => `${peer} was not searched: ${reason}`),
    ...some(absent.map(({ name, version, peer }) => `${peer} last had ${name}@${version}.`)),
    ...some(
      withheld.map(({ name, addedBy }) => `${name} from ${addedBy} is left out: ${whyWithheld}.`),
    ),
  ]
}
