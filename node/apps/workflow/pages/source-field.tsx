import type { RefObject, VNode } from 'preact'

interface Props {
  field: RefObject<HTMLTextAreaElement | null>
  initial: string
  source: string
  /** As the peer words it, which begins with the line and column if it has them. */
  fault: string | undefined
  onInput(source: string): void
}

/** The text lies over an unseen copy of itself, which numbers its lines and marks the one at fault. */
export function SourceField({ field, initial, source, fault, onInput }: Props): VNode {
  const [, line = 0, column = 1] = /^line (\d+), column (\d+):/.exec(fault ?? '')?.map(Number) ?? []
  const lines = source.split('\n')
  function goToFault(): void {
    const at = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1)
    field.current?.setSelectionRange(at, at + 1)
    field.current?.focus()
    field.current?.parentElement?.querySelector('.faulty')?.scrollIntoView({ block: 'center' })
  }
  return (
    <>
      <div class="source">
        <div>
          <ol aria-hidden="true">
            {lines.map((text, at) => (
              <li key={at} class={at + 1 === line ? 'faulty' : undefined}>
                {text}
              </li>
            ))}
          </ol>
          <textarea
            ref={field}
            name="source"
            aria-label="The definition, in TACL"
            aria-invalid={fault !== undefined}
            placeholder="Choose an example, or write your own."
            autocapitalize="off"
            defaultValue={initial}
            onInput={event => onInput(event.currentTarget.value)}
          />
        </div>
      </div>
      {fault && (
        <div class="problem bad" role="status">
          <p>{fault}</p>
          {line > 0 && (
            <button type="button" onClick={goToFault}>
              Go to line {line}
            </button>
          )}
        </div>
      )}
    </>
  )
}
