import type { ComponentChildren, VNode } from 'preact'
import { useRef } from 'preact/hooks'

/** A form's text by the names of its fields. An empty field is absent. */
export type Typed = Partial<Record<string, string>>

interface FormProps {
  onSubmit(typed: Typed, data: FormData): void
  class?: string
  children: ComponentChildren
}

export function Form({ onSubmit, children, class: layout = 'stack' }: FormProps): VNode {
  function submit(event: Event): void {
    event.preventDefault()
    const data = new FormData(event.currentTarget as HTMLFormElement)
    const typed: Typed = {}
    data.forEach((value, name) => {
      if (typeof value === 'string' && value.trim() !== '') typed[name] = value
    })
    onSubmit(typed, data)
  }
  return (
    <form class={layout} onSubmit={submit} autocomplete="off" spellcheck={false}>
      {children}
    </form>
  )
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child.
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  )
}

export function Options({ values }: { values: string[] }): VNode[] {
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
