import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bundleLimits } from '../../../../../limits.ts'
import { uploadOf } from '../../files.ts'
import { emptiedAfter, Field, Form, type Typed } from '../../parts/form.tsx'
import { Card, Value } from '../../parts/layout.tsx'
import { Loaded, Problem } from '../../parts/states.tsx'
import { call } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { linkTo } from '../../route.ts'
import { valueIn } from '../../wording.ts'

const draft = 'launch'

export function Launch(): VNode {
  const examples = useAnswer('examples', {})
  const [choice, choose] = useState('census.ts')
  const action = useAction()
  const example = examples.value?.find(({ name }) => name === choice)

  async function launch(typed: Typed, data: FormData): Promise<void> {
    const args = valueIn(typed.args, 'Arguments')
    const file =
      example?.path ??
      typed.path?.trim() ??
      (await uploadOf(data.get('upload') as File, bundleLimits.codeBytes))
    const bundle = await call('bundle', { file })
    const { agent } = await call('run', { ...bundle, args, name: typed.name?.trim() })
    location.hash = linkTo('agents', agent)
  }

  return (
    <Card title="Launch an agent">
      <Loaded answer={examples}>
        {all => (
          <Form
            draft={draft}
            onSubmit={(typed, data, form) =>
              action.run(() => emptiedAfter(form, draft, () => launch(typed, data)))
            }
          >
            <div class="row fields">
              <Field label="Code">
                <select value={choice} onChange={event => choose(event.currentTarget.value)}>
                  {all.map(({ name }) => (
                    <option key={name} value={name}>
                      Example: {name}
                    </option>
                  ))}
                  <option value="upload">Upload a file</option>
                  <option value="path">A file on the peer's machine</option>
                </select>
              </Field>
              <Field label="Arguments (JSON, optional)">
                <input name="args" class="code" />
              </Field>
              <Field label="Lasting name (optional)">
                <input name="name" />
              </Field>
            </div>
            {example && <Value value={example.about} />}
            {choice === 'upload' && (
              <Field label="One file that imports nothing but are-agents">
                <input type="file" name="upload" accept=".ts,.mts,.js,.mjs" required />
              </Field>
            )}
            {choice === 'path' && (
              <Field label="Its absolute path. What it imports is bundled with it">
                <input name="path" class="code" required pattern=".*\S.*" />
              </Field>
            )}
            <Problem error={action.error} />
            <div>
              <button type="submit" class="primary" aria-busy={action.isBusy}>
                Sign and launch
              </button>
            </div>
          </Form>
        )}
      </Loaded>
    </Card>
  )
}
