import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { NoteView } from '../../../../agents/apps/workflow/formats/views.ts'
import { ActionForm, Field } from '../../../doors/console/web/parts/form.tsx'
import { Card } from '../../../doors/console/web/parts/layout.tsx'
import { Badge, Loaded, type Tone } from '../../../doors/console/web/parts/states.tsx'
import { call } from '../../../doors/console/web/peer/api.ts'
import { useAnswer } from '../../../doors/console/web/peer/use-answer.ts'
import { timeOf } from '../../../doors/console/web/wording.ts'

/** What can be said on a note, by the text of its button. */
const replies = {
  'Offer a position': { kind: 'position', label: 'Your position' },
  'Argue for': { kind: 'argument', stance: 'for', label: 'What speaks for it' },
  'Argue against': { kind: 'argument', stance: 'against', label: 'What speaks against it' },
  Decide: { kind: 'decision', label: 'Why you choose it' },
} as const
type Reply = keyof typeof replies

const tones: Record<string, Tone> = {
  issue: 'warn',
  position: 'busy',
  for: 'good',
  against: 'bad',
  decision: 'good',
}

export function Deliberation({ instance, task }: { instance: string; task: string }): VNode {
  const issues = useAnswer('workflow-notes', { instance, task }, ['workflow'])
  return (
    <Card title="Deliberation">
      <Loaded answer={issues}>
        {all =>
          all.length === 0 ? (
            <p class="muted">No one has raised an issue on this task.</p>
          ) : (
            <ul class="notes">
              {all.map(issue => (
                <Note key={issue.note} instance={instance} issue={issue} note={issue} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <ActionForm
        verb="Raise it"
        draft={`issue ${instance} ${task}`}
        act={({ text = '' }) => call('workflow-note', { instance, task, kind: 'issue', text })}
      >
        <Field label="A new issue">
          <input name="text" required />
        </Field>
      </ActionForm>
    </Card>
  )
}

interface NoteProps {
  instance: string
  issue: NoteView
  note: NoteView
}

function repliesTo({ issue, note }: NoteProps): Reply[] {
  if (note.kind === 'issue') return ['Offer a position']
  if (note.kind !== 'position') return []
  const mayChoose = issue.mayDecide && issue.decided !== note.note
  return mayChoose ? ['Argue for', 'Argue against', 'Decide'] : ['Argue for', 'Argue against']
}

function Note(props: NoteProps): VNode {
  const { instance, issue, note } = props
  const [reply, setReply] = useState<Reply>()
  const body = useRef<HTMLDivElement>(null)
  const kind = note.stance ?? note.kind
  useLayoutEffect(() => body.current?.querySelector('input')?.focus(), [reply])
  async function send(how: Reply, text: string): Promise<void> {
    const { label: _, ...what } = replies[how]
    await call('workflow-note', { ...what, instance, on: note.note, text })
    body.current?.querySelector('button')?.focus()
    setReply(undefined)
  }
  return (
    <li>
      <div ref={body} class="note">
        <p>
          <Badge tone={note.decided || note.superseded ? 'plain' : (tones[kind] ?? 'plain')}>
            {note.decided ? 'settled issue' : note.superseded ? 'superseded decision' : kind}
          </Badge>{' '}
          <span>{note.text}</span>{' '}
          {issue.decided === note.note && <Badge tone="good">chosen</Badge>}
        </p>
        <div class="row muted">
          <span>
            {note.by} · {timeOf(note.at)}
          </span>
          {repliesTo(props).map(how => (
            <button
              key={how}
              type="button"
              class="link"
              aria-expanded={reply === how}
              onClick={() => setReply(reply === how ? undefined : how)}
            >
              {how}
            </button>
          ))}
        </div>
        {reply && (
          <ActionForm
            key={reply}
            verb="Add"
            draft={`${reply} ${note.note}`}
            act={({ text = '' }) => send(reply, text)}
          >
            <Field label={replies[reply].label}>
              <input name="text" required />
            </Field>
          </ActionForm>
        )}
      </div>
      {note.replies.length > 0 && (
        <ul class="notes">
          {note.replies.map(other => (
            <Note key={other.note} {...props} note={other} />
          ))}
        </ul>
      )}
    </li>
  )
}
