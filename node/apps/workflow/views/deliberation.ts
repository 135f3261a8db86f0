import type { NoteView } from '../../../../agents/apps/workflow/formats/views.ts'
import type { AppHost } from '../../app-host.ts'
import { shortId } from '../record/acts.ts'
import type { Note, Run } from '../record/run.ts'
import { timeOf } from './parts.ts'

/** Of one task, or of all. */
export function issuesOf(host: AppHost, run: Run, task?: string): NoteView[] {
  const me = host.members.self.key
  const issues = [...run.notes.values()].filter(
    ({ act: { deed } }) => deed.noteKind === 'issue' && deed.task === (task ?? deed.task),
  )
  return issues.map(issue => ({
    ...noteView(host, issue, issue),
    decided: issue.decision?.deed.on && shortId('n', issue.decision.deed.on),
    mayDecide: me === issue.act.by || me === run.starter,
  }))
}

function noteView(
  host: AppHost,
  { act: { id, by, at, deed }, replies }: Note,
  issue: Note,
): NoteView {
  const { noteKind: kind, task, text, stance } = deed
  return {
    note: shortId('n', id),
    ...{ kind, task, text, stance },
    by: host.nameOf(by),
    at: timeOf(at),
    superseded: kind === 'decision' ? issue.decision?.id !== id : undefined,
    replies: replies.map(reply => noteView(host, reply, issue)),
  }
}
