import type { ComponentChildren, VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { useAction } from '../peer/use-action.ts'
import { Problem } from './states.tsx'

/** A form's text by the names of its fields. An empty field is absent. */
export type Typed = Partial<Record<string, string>>

interface FormProps {
  onSubmit(typed: Typed, data: FormData, form: HTMLFormElement): void
  class?: string
  children: ComponentChildren
}

export function Form({ onSubmit, children, class: layout = 'stack' }: FormProps): VNode {
  function submit(event: Event): void {
    event.preventDefault()
    const form = event.currentTarget as HTMLFormElement
    const data = new FormData(form)
    const typed: Typed = {}
    data.forEach((value, name) => {
      if (typeof value === 'string' && value.trim() !== '') typed[name] = value
    })
    onSubmit(typed, data, form)
  }
  return (
    <form class={layout} onSubmit={submit} autocomplete="off" spellcheck={false}>
      {children}
    </form>
  )
}

interface ActionFormProps {
  /** The text of its button. */
  verb: string
  act(typed: Typed, data: FormData): Promise<unknown>
  children: ComponentChildren
}

/** A row of fields with a button. It empties on success, and shows a failure. */
export function ActionForm({ verb, act, children }: ActionFormProps): VNode {
  const action = useAction()
  return (
    <Form
      onSubmit={(typed, data, form) => action.run(() => act(typed, data).then(() => form.reset()))}
    >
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
  subject: string
  /** What follows from it. */
  children: ComponentChildren
  onConfirm(): void
}

/** A button for what cannot be undone. */
export function Confirm({ verb, subject, children, onConfirm }: ConfirmProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  function confirm(): void {
    dialog.current?.close()
    onConfirm()
  }
  return (
    <>
      <button type="button" class="danger" onClick={() => dialog.current?.showModal()}>
        {verb}
      </button>
      <dialog ref={dialog} aria-label={`${verb} ${subject}`}>
        <h2>
          {verb} {subject}?
        </h2>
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
