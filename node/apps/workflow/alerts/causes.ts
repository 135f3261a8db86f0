// What a person is to be told, and from when, as their agenda stands now.
import type { Alert } from '../../../../agents/apps/workflow/formats/views.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { keyOf } from '../../../platform/store/table.ts'
import { workflowLimits as limits } from '../limits.ts'
import { isAct } from '../record/acts.ts'
import { dueOf, type Run } from '../record/run.ts'
import { timeOf } from '../views/parts.ts'
import { type WorkItem, workItemsOf } from '../views/work-items.ts'
import { localTime } from '../wording.ts'
import type { Workflow } from '../workflow.ts'
import type { Cause } from './alerts.ts'

type Subject = Omit<Alert, 'id' | 'kind' | 'text'>

const openings = {
  arrived: 'New work',
  'due-soon': 'Due soon',
  overdue: 'Overdue',
  void: 'Your answer did not count',
}

export function causesOf(workflow: Workflow): Cause[] {
  const ready = workItemsOf(workflow).filter(({ task }) => task.status === 'ready')
  return [
    ...ready.flatMap(item => workCauses(workflow, item)),
    ...workflow.person.informal
      .all()
      .flatMap(({ item, task, addedAt, dueAt }) =>
        reminders(item, task, { item, task }, addedAt, dueAt),
      ),
    ...voidCauses(workflow),
  ]
}

function workCauses({ host, person }: Workflow, { id, run, task, holder }: WorkItem): Cause[] {
  const { instance, start } = run
  const { step, round, sentBack, readyAt = 0 } = task
  const dueAt = person.plans.get(keyOf(instance, step.name))?.dueAt ?? dueOf(run, task)
  const subject = { item: id, task: step.name, instance, title: start.title, due: timeOf(dueAt) }
  const absent = holder === host.members.self.key ? '' : `, for ${host.nameOf(holder)}`
  const what = `${step.name} (${start.title}${absent})`
  const why = sentBack ? `, sent back by ${host.nameOf(sentBack.by)}: ${sentBack.deed.comment}` : ''
  // Not the item's id, which changes when a further input arrives.
  const key = JSON.stringify([instance, step.name, round, holder])
  return [
    cause('arrived', key, what + why, subject),
    ...reminders(key, what, subject, readyAt, dueAt),
  ]
}

function reminders(
  key: string,
  what: string,
  about: Subject,
  sinceMs: number,
  dueAt?: number,
): Cause[] {
  if (dueAt === undefined) return []
  const subject = { ...about, due: timeOf(dueAt) }
  const text = `${what}, due ${localTime(subject.due)}`
  // Halfway, for work that has less than twice the usual notice.
  const soonMs = Math.max(dueAt - limits.remindMs, (sinceMs + dueAt) / 2)
  return [
    cause('due-soon', key + dueAt, text, subject, soonMs, dueAt),
    cause('overdue', key + dueAt, text, subject, dueAt),
  ]
}

function voidCauses({ host, records }: Workflow): Cause[] {
  const sinceMs = host.clock.now() - limits.voidNoticeMs
  const recent = records.list().filter(it => it.isActive || it.changedAt > sinceMs)
  return recent.flatMap(({ instance, title }) =>
    (records.get(instance) as Run).history.flatMap(({ act, fault }) => {
      if (!fault || act.by !== host.members.self.key || !isAct(act, 'answer')) return []
      const { task } = act.deed
      return cause('void', act.id, `${task} (${title}). ${fault}`, { task, instance, title })
    }),
  )
}

function cause(
  kind: keyof typeof openings,
  key: string,
  what: string,
  subject: Subject,
  fromMs = 0,
  untilMs = Infinity,
): Cause {
  const text = `${openings[kind]}: ${what}`.replaceAll(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
  return { alert: { id: hashOf(kind + key).slice(0, 16), kind, text, ...subject }, fromMs, untilMs }
}
