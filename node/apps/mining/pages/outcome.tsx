import type { VNode } from 'preact'
import { download } from '../../../doors/console/web/files.ts'
import { Card, Value } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import { call, type OutputOf } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { PackageLink } from '../../packages/pages/package-link.tsx'
import { doubtTexts } from '../doubt-texts.ts'

type Mined<Status = string> = OutputOf<'mine'> & { status: Status }

export function Outcome({ mined }: { mined: OutputOf<'mine'> }): VNode | null {
  switch (mined.status) {
    case 'solved':
      return <Program {...mined} />
    case 'planned':
      return <Plan {...mined} />
    case 'unsolved':
      return <Unsolved {...mined} />
    case 'failed':
      return <Problem error={mined.error} />
    case 'running':
      return null
  }
}

function Program(mined: Mined<'solved'>): VNode {
  const { id, steps, examples, alternatives } = mined
  const written = useAnswer('mine-package', { id })
  const verdict = useAction()
  return (
    <>
      <Card title="Program">
        <Loaded answer={written}>
          {({ name, source, tgz, warnings }) => (
            <>
              <Value value={source} />
              <Problem tone="warn" error={warnings.join('\n')} />
              <div class="row">
                <button type="button" class="primary" onClick={() => download(`${name}.tgz`, tgz)}>
                  Download with its dependencies
                </button>
                <button type="button" onClick={() => verdict.run(() => call('accept', { id }))}>
                  It is right
                </button>
                <button type="button" onClick={() => verdict.run(() => call('reject', { id }))}>
                  It is wrong
                </button>
              </div>
            </>
          )}
        </Loaded>
        <Problem error={verdict.error} />
        <Problem tone="warn" error={doubtTexts(mined).join('\n')} />
      </Card>
      <Card title="Components">
        <Table
          rows={steps}
          empty="It needs no package."
          columns={{
            Package: step => <PackageLink name={step.name} version={step.version} />,
            Export: step => <code>{step.export}</code>,
          }}
        />
      </Card>
      <Card title="Checked on">
        <Value value={examples.join('\n')} />
      </Card>
      {alternatives.length > 0 && (
        <Card title="Other programs that fit">
          <Table
            rows={alternatives}
            empty=""
            columns={{
              Program: other => <code>{other.expression}</code>,
              'Differs on': other => <code>{other.args}</code>,
              Gives: other => <code>{other.gives}</code>,
              'Instead of': other => <code>{other.chosen}</code>,
            }}
          />
        </Card>
      )}
    </>
  )
}

function Plan({ plan }: Mined<'planned'>): VNode {
  return (
    <Card title="Plan">
      <p class="muted">Nothing was run. Ask again with an example to get a program.</p>
      <Table
        rows={plan}
        empty="The request has no parts."
        columns={{
          Part: part => part.words,
          Candidates: part => (
            <span class="row">
              {part.candidates.map(({ name }) => (
                <PackageLink key={name} name={name} />
              ))}
            </span>
          ),
        }}
      />
    </Card>
  )
}

function Unsolved({ error, closest, missed }: Mined<'unsolved'>): VNode {
  const gaps = missed.map(({ peer, reason }) => `\n${peer} was not searched: ${reason}`).join('')
  return (
    <Card title="No program">
      <Problem
        tone="warn"
        error={`${error} Check the examples, try other words, or add packages.${gaps}`}
      />
      {closest && (
        <>
          <p>
            The closest was <code>{closest.expression}</code>
          </p>
          <Table
            rows={closest.results}
            empty=""
            columns={{
              Arguments: row => <code>{row.args}</code>,
              Wanted: row => <code>{row.wanted}</code>,
              Gives: row => <code>{row.gives}</code>,
            }}
          />
        </>
      )}
    </Card>
  )
}
