import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { dropDraft, restoreDraft, saveDraft } from '../drafts.ts'
import { useAction } from '../peer/use-action.ts'
import { Problem } from './states.tsx'

/** A form's text by the names of its fields. An empty field is absent. */
export type Typed = Partial<Record<string, string>>

interface FormProps {
  /** While a promise that it returned is pending, the very same submission counts as a double press. */
  onSubmit(typed: Typed, data: FormData, form: HTMLFormElement): unknown
  /** Under this name its text outlasts a reload or a visit to another page, until it is reset. */
  draft?: string | undefined
  class?: string
  children: ComponentChildren
}

export function Form({ onSubmit, draft, children, class: layout = 'stack' }: FormProps): VNode {
  const element = useRef<HTMLFormElement>(null)
  const pending = useRef(new Set<string>()).current
  useLayoutEffect(() => {
    if (draft && element.current) restoreDraft(draft, element.current)
  }, [draft])
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    const form = event.currentTarget as HTMLFormElement
    const data = new FormData(form)
    const typed: Typed = {}
    const given: unknown[] = [event.submitter?.textContent]
    data.forEach((value, name) => {
      given.push(name, typeof value === 'string' ? value : [value.name, value.size])
      if (typeof value === 'string' && value.trim() !== '') typed[name] = value
    })
    const submission = JSON.stringify(given)
    if (pending.has(submission)) return
    pending.add(submission)
    try {
      await onSubmit(typed, data, form)
    } finally {
      pending.delete(submission)
    }
  }
  return (
    <form
      ref={element}
      class={layout}
      onSubmit={submit}
      onInput={event => draft && saveDraft(draft, event.currentTarget)}
      onReset={() => draft && dropDraft(draft)}
      autocomplete="off"
      spellcheck={false}
    >
      {children}
    </form>
  )
}

interface ActionFormProps {
  /** The text of its button. */
  verb: string
  act(typed: Typed, data: FormData): Promise<unknown>
  draft?: string
  children: ComponentChildren
}

/** A row of fields with a button. It empties on success, and shows a failure. */
export function ActionForm({ verb, act, draft, children }: ActionFormProps): VNode {
  const action = useAction()
  const submit = (typed: Typed, data: FormData, form: HTMLFormElement): Promise<void> =>
    action.run(() => emptiedAfter(form, draft, () => act(typed, data)))
  return (
    <Form draft={draft} onSubmit={submit}>
      <div class="row fields">
        {children}
        <button type="submit" aria-busy={action.isBusy}>
          {verb}
        </button>
      </div>
      <Problem error={action.error} />
    </Form>
  )
}

/** Empties a form once its work has succeeded, unless more was typed meanwhile. */
export async function emptiedAfter(
  form: HTMLFormElement,
  draft: string | undefined,
  work: () => Promise<unknown>,
): Promise<void> {
  const done = new AbortController()
  let isChanged = false
  form.addEventListener('input', () => (isChanged = true), { signal: done.signal })
  await work().finally(() => done.abort())
  if (isChanged) return
  form.reset()
  // A form that has left the screen hears no reset.
  if (draft) dropDraft(draft)
}

interface FieldProps {
  label: string
  /** In a row of fields, it has a line to itself. */
  isWide?: boolean
  children: ComponentChildren
}

export function Field({ label, isWide, children }: FieldProps): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child.
    <label class={isWide ? 'field wide' : 'field'}>
      <span>{label}</span>
      {children}
    </label>
  )
}

export function Options({ values }: { values: readonly string[] }): VNode[] {
  return values.map(value => (
    <option key={value} value={value}>
      {value}
    </option>
  ))
}

interface ConfirmProps {
  verb: string
  subject?: string
  /** In the place of the verb and its subject. */
  question?: string
  /** What follows from it. */
  children: ComponentChildren
  /** If it returns a promise, the button shows that it is at work, and why it failed. */
  onConfirm(): unknown
}

/** A button for what cannot be undone. */
export function Confirm(props: ConfirmProps): VNode {
  const { verb, subject, question = `${verb} ${subject}?`, children, onConfirm } = props
  const dialog = useRef<HTMLDialogElement>(null)
  const action = useAction()
  function confirm(): void {
    dialog.current?.close()
    void action.run(async () => onConfirm())
  }
  return (
    <>
      <button
        type="button"
        class="danger"
        aria-busy={action.isBusy}
        onClick={() => dialog.current?.showModal()}
      >
        {verb}
      </button>
      <Problem error={action.error} />
      <dialog ref={dialog} aria-label={question}>
        <h2>{question}</h2>
        <p>{children}</p>
        <div class="row">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="button" class="danger" onClick={confirm}>
            {verb}
          </button>
        </div>
      </dialog>
    </>
  )
}
