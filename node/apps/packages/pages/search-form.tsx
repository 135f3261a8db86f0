import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { dropDraft } from '../../../doors/console/web/drafts.ts'
import { Field, Form, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Badge } from '../../../doors/console/web/parts/states.tsx'
import { stopSearch } from './searching.ts'

/** The fields that can be folded away, by the words with which the fold names those in use. */
const folded = {
  examples: 'examples',
  grep: 'a pattern',
  export: 'an export',
  where: 'a predicate',
  limit: 'a limit',
}

export const questionFields = ['words', 'ignoreCase', ...Object.keys(folded)]

interface SearchFormProps {
  /** The question in the address. */
  typed: Typed
  isRunning: boolean
  onSearch(typed: Typed): void
}

export function SearchForm({ typed, isRunning, onSearch }: SearchFormProps): VNode {
  const inUseIn = (textOf: (name: string) => unknown): string[] =>
    Object.entries(folded).flatMap(([name, words]) =>
      String(textOf(name) ?? '').trim() ? words : [],
    )
  const [inUse, setInUse] = useState(() => inUseIn(name => typed[name]))
  const shown = useRef(JSON.stringify(typed))
  const fold = useRef<HTMLDetailsElement>(null)
  const question = JSON.stringify(typed)
  // Back and Forward bring another question, whatever the fields hold by then.
  useLayoutEffect(() => {
    const narrowing = inUseIn(name => typed[name])
    if (shown.current !== question) {
      fold.current?.closest('form')?.reset()
      setInUse(narrowing)
    }
    if (fold.current && narrowing.length > 0) fold.current.open = true
    shown.current = question
  }, [question])
  function noteInput({ target }: Event): void {
    const data = new FormData((target as HTMLInputElement).form ?? undefined)
    setInUse(inUseIn(name => data.get(name)))
  }
  const draft = `search after ${question}`
  return (
    <Form
      class="card"
      draft={draft}
      onSubmit={next => {
        dropDraft(draft)
        onSearch(next)
      }}
    >
      <div class="row fields">
        <Field label="Words">
          <input name="words" type="search" placeholder="parse yaml" defaultValue={typed.words} />
        </Field>
        <button type="submit" class="primary" aria-busy={isRunning}>
          Search
        </button>
        {isRunning && (
          <button type="button" onClick={stopSearch}>
            Stop
          </button>
        )}
      </div>
      <details ref={fold} onInput={noteInput}>
        <summary>
          By example, source, export or manifest{' '}
          {inUse.length > 0 && <Badge tone="busy">in use: {inUse.join(', ')}</Badge>}
        </summary>
        <div class="stack">
          <Field label="Examples, one to a line: arguments => result">
            <textarea
              name="examples"
              class="code"
              rows={2}
              placeholder='"kitten", "sitting" => 3'
              defaultValue={typed.examples}
            />
          </Field>
          <div class="row fields">
            <Field label="Pattern in the source">
              <input name="grep" class="code" placeholder="eval\(" defaultValue={typed.grep} />
            </Field>
            <Field label="Name of an export">
              <input name="export" class="code" placeholder="chunk" defaultValue={typed.export} />
            </Field>
          </div>
          <label>
            <input name="ignoreCase" type="checkbox" defaultChecked={Boolean(typed.ignoreCase)} />{' '}
            The pattern ignores case
          </label>
          <div class="row fields">
            <Field label="Predicate on the manifest">
              <input
                name="where"
                class="code"
                placeholder='pkg.license === "MIT"'
                defaultValue={typed.where}
              />
            </Field>
            <Field label="Most results">
              <input name="limit" type="number" min={1} defaultValue={typed.limit} />
            </Field>
          </div>
        </div>
      </details>
    </Form>
  )
}
