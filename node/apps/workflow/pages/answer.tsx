import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { AgendaItem, Verdict } from '../../../../agents/apps/workflow/formats/views.ts'
import {
  emptiedAfter,
  Field,
  Form,
  Options,
  type Typed,
} from '../../../doors/console/web/parts/form.tsx'
import { Problem } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAction } from '../../../doors/console/web/peer/use-action.ts'
import type { Outcome } from '../wording.ts'
import { FileFields, filesIn } from './file-fields.tsx'

export interface Answered {
  item: AgendaItem
  verdict: Verdict
  outcome: Outcome
}

export interface AnswerProps {
  item: AgendaItem
  onAnswered(answered: Answered): void
}

export function AnswerForm({ item, onAnswered }: AnswerProps): VNode {
  const action = useAction()
  const [isRejecting, setRejecting] = useState(false)
  const isApproval = item.kind === 'approval'

  async function answer({ comment, reason, to }: Typed, data: FormData): Promise<Answered> {
    if (isRejecting) {
      const outcome = await call('agenda-reject', { item: item.item, reason: reason ?? '', to })
      return { item, verdict: 'reject', outcome }
    }
    const input = { item: item.item, comment, files: await filesIn(data, item.provides) }
    const verdict = isApproval ? 'approve' : 'done'
    return { item, verdict, outcome: await call(`agenda-${verdict}`, input) }
  }

  const draft = `answer ${item.item}`
  const submit = (typed: Typed, data: FormData, form: HTMLFormElement): Promise<void> =>
    action.run(() => emptiedAfter(form, draft, () => answer(typed, data).then(onAnswered)))
  const rejecting = item.backTo.length > 0 ? 'Send it back' : 'Reject and end the process'
  const accepting = isApproval ? 'Approve' : 'Done'
  return (
    <Form draft={draft} onSubmit={submit}>
      {/* Both stay mounted, so that a change of mind loses no text and no file. */}
      <fieldset class="stack bare" hidden={isRejecting} disabled={isRejecting}>
        <ResultFields item={item} />
      </fieldset>
      <fieldset class="stack bare" hidden={!isRejecting} disabled={!isRejecting}>
        <RejectionFields backTo={item.backTo} isShown={isRejecting} />
      </fieldset>
      <Problem error={action.error} />
      <div class="row">
        <button type="submit" class="primary" aria-busy={action.isBusy} onClick={ignoreSecondClick}>
          {isRejecting ? rejecting : accepting}
        </button>
        {(isApproval || item.backTo.length > 0) && (
          <button
            type="button"
            class={isRejecting ? '' : 'danger'}
            onClick={() => setRejecting(!isRejecting)}
          >
            {isRejecting ? 'Cancel' : 'Reject'}
          </button>
        )}
      </div>
    </Form>
  )
}

function ResultFields({ item: { kind, provides, tools } }: { item: AgendaItem }): VNode | null {
  if (kind === 'informal') return null
  return (
    <>
      <FileFields deliverables={provides} hasTool={tools.some(tool => tool.configured)} />
      {/* In a single line, Enter would sign the answer. */}
      <Field label="Comment (optional)">
        <textarea name="comment" rows={1} />
      </Field>
    </>
  )
}

function RejectionFields({ backTo, isShown }: { backTo: string[]; isShown: boolean }): VNode {
  const reason = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => {
    if (isShown) reason.current?.focus()
  }, [isShown])
  return (
    <>
      <Field label="Reason">
        <textarea ref={reason} name="reason" rows={2} required />
      </Field>
      {backTo.length > 1 && (
        <Field label="Back to">
          <select name="to">
            <option value="">The nearest earlier task</option>
            <Options values={backTo} />
          </select>
        </Field>
      )}
    </>
  )
}

/** By then the next item may have moved under the pointer. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault()
}
