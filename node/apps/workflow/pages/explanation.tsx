import type { VNode } from 'preact'
import { Loaded } from '../../../doors/console/web/parts/states.tsx'
import type { InputOf } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'

export function Explained({ subject }: { subject: InputOf<'agenda-explain'> }): VNode {
  const explanation = useAnswer('agenda-explain', subject, ['workflow'])
  return (
    <Loaded answer={explanation}>
      {({ why, needs, follows }) => (
        <dl class="explanation">
          {Object.entries({ Why: why, 'What it needs': needs, 'What follows': follows })
            .filter(([, sentences]) => sentences.length > 0)
            .map(([title, sentences]) => (
              <div key={title}>
                <dt>{title}</dt>
                {sentences.map((sentence, at) => (
                  <dd key={at}>{sentence}</dd>
                ))}
              </div>
            ))}
        </dl>
      )}
    </Loaded>
  )
}
