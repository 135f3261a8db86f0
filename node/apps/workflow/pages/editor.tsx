import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import baseline from '../../../../examples/workflow/baseline.tacl'
import release from '../../../../examples/workflow/release.tacl'
import writeAndReview from '../../../../examples/workflow/write-and-review.tacl'
import { checked } from '../../../doors/console/web/files.ts'
import { emptiedAfter, Field, Form } from '../../../doors/console/web/parts/form.tsx'
import { Heading } from '../../../doors/console/web/parts/layout.tsx'
import { Loaded, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { linkTo } from '../../../doors/console/web/route.ts'
import { definitionIn } from '../definition-file.ts'
import { workflowLimits } from '../limits.ts'
import { Consequences, Preview, usePreview } from './preview.tsx'
import { SourceField } from './source-field.tsx'

const examples = {
  'Write and review': withoutCommands(writeAndReview),
  'Everyone approves': withoutCommands(baseline),
  'Side by side': withoutCommands(release),
}

/** With no `process`, it is for a new one. */
export function EditorPage({ process }: { process: string }): VNode {
  return (
    <>
      <Heading
        title={process || 'Define a process'}
        aside={<a href={linkTo('definitions')}>All definitions</a>}
      >
        Say what the tasks are, who does them, and what each requires and provides.
      </Heading>
      {process ? <StoredEditor key={process} process={process} /> : <Editor process="" stored="" />}
    </>
  )
}

function StoredEditor({ process }: { process: string }): VNode {
  const answer = useAnswer('workflow-source', { process })
  return (
    <Loaded answer={answer}>{({ source }) => <Editor process={process} stored={source} />}</Loaded>
  )
}

function Editor({ process, stored }: { process: string; stored: string }): VNode {
  const field = useRef<HTMLTextAreaElement>(null)
  const [source, setSource] = useState(stored)
  const [replaced, setReplaced] = useState<string>()
  const action = useAction()
  const preview = usePreview(source)
  const draft = `definition ${process}`

  function replace(text: string): void {
    if (!field.current) return
    const isOwn = source.trim() !== '' && !Object.values(examples).includes(source)
    if (isOwn || text === replaced) setReplaced(text === replaced ? undefined : source)
    field.current.value = text
    field.current.dispatchEvent(new Event('input', { bubbles: true }))
  }
  async function load(input: HTMLInputElement): Promise<void> {
    const [file] = input.files ?? []
    if (!file) return
    const bytes = await checked(file, workflowLimits.sourceBytes).arrayBuffer()
    input.value = ''
    replace(definitionIn(new Uint8Array(bytes), file.name).source)
  }
  async function define(form: HTMLFormElement): Promise<void> {
    await emptiedAfter(form, draft, () => call('workflow-define', { source }))
    location.hash = linkTo('definitions')
  }
  return (
    <div class="halves">
      <div class="card">
        <div class="row">
          <span class="muted">Examples:</span>
          {Object.entries(examples).map(([title, text]) => (
            <button key={title} type="button" onClick={() => replace(text)}>
              {title}
            </button>
          ))}
          {replaced !== undefined && (
            <button type="button" onClick={() => replace(replaced)}>
              Put my text back
            </button>
          )}
        </div>
        <Form draft={draft} onSubmit={(_, __, form) => action.run(() => define(form))}>
          <SourceField
            field={field}
            initial={stored}
            source={source}
            fault={preview.fault}
            onInput={setSource}
          />
          <Consequences preview={preview} />
          <Problem error={action.error === preview.fault ? undefined : action.error} />
          <div class="row">
            <button
              type="submit"
              class="primary"
              aria-busy={action.isBusy}
              disabled={!preview.isSound}
            >
              Define
            </button>
          </div>
        </Form>
        <Field label="Or take the text from a TACL file">
          <input
            type="file"
            onChange={({ currentTarget }) => action.run(() => load(currentTarget))}
          />
        </Field>
      </div>
      <Preview preview={preview} />
    </div>
  )
}

/** An example's file also shows the commands that run it. */
function withoutCommands(text: string): string {
  return text.replaceAll(/^#( +are .*)?\n/gm, '')
}
