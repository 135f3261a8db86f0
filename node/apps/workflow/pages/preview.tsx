// What a definition would be, while it is being typed.
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { Gaps } from '../../../doors/console/web/parts/cut.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Empty, Problem } from '../../../doors/console/web/parts/states.tsx'
import { call, type OutputOf } from '../../../doors/console/web/peer/api.ts'
import { useLoaded } from '../../../doors/console/web/peer/use-answer.ts'
import { AreError } from '../../../errors.ts'
import { changeText } from '../wording.ts'
import { ProcessDiagram } from './diagram.tsx'

type Defined = OutputOf<'workflow-define-preview'>

export interface Previewed {
  /** Of the last text that was sound. */
  defined?: Defined | undefined
  fault?: string | undefined
  /** The text as it is now has been checked, and is sound. */
  isSound: boolean
  /** Why it could not be checked. */
  error?: string | undefined
}

const typingMs = 250

export function usePreview(source: string): Previewed {
  const lastSound = useRef<Defined | undefined>(undefined)
  const { value, error } = useLoaded(source, ['workflow'], async signal => {
    if (source.trim() === '') return { source }
    await new Promise(resolve => setTimeout(resolve, typingMs))
    signal.throwIfAborted()
    try {
      return { source, defined: await call('workflow-define-preview', { source }, { signal }) }
    } catch (thrown) {
      if (thrown instanceof AreError && thrown.code === 'invalid')
        return { source, fault: thrown.message }
      throw thrown
    }
  })
  if (value && !value.fault) lastSound.current = value.defined
  const isSound = value?.source === source && value.defined !== undefined
  return { defined: lastSound.current, fault: value?.fault, isSound, error }
}

export function Consequences({
  preview: { defined, fault, error },
}: {
  preview: Previewed
}): VNode {
  const { definitions = [], changes = [] } = (!fault && defined) || {}
  return (
    <>
      <Problem error={error} />
      {definitions.map(({ process, version }) => (
        <p key={process} class="muted">
          This is version {version} of {process}.
          {version > 1 && ' Running processes keep their tasks.'}
        </p>
      ))}
      <Gaps gaps={changes.map(change => `Running process ${changeText(change)}.`)} />
    </>
  )
}

export function Preview({ preview: { defined, fault } }: { preview: Previewed }): VNode {
  if (!defined)
    return (
      <div class="card">
        <Empty>The diagram grows here as you write.</Empty>
      </div>
    )
  return (
    <div class="stack">
      {defined.definitions.map(({ process, tasks, edges }) => (
        <Card key={process} title={process}>
          <Gaps gaps={[fault && 'This is as it was before the mistake.']} />
          <ProcessDiagram tasks={tasks} edges={edges}>
            {({ task, role, kind, everyone }, style) => (
              <div key={task} class="task outline busy" style={style} title={task}>
                <strong>{task}</strong>
                <span class="muted">
                  {kind === 'work' ? 'Done by' : everyone ? 'Approved by every' : 'Approved by one'}{' '}
                  {role === task ? 'holder' : role}
                </span>
              </div>
            )}
          </ProcessDiagram>
        </Card>
      ))}
    </div>
  )
}
