import {
  type AgendaItem,
  type AgendaView,
  priorities,
} from '../../../../agents/apps/workflow/formats/views.ts'
import { keyOf } from '../../../platform/store/table.ts'
import { workflowLimits } from '../limits.ts'
import type { Header } from '../record/records.ts'
import { dueOf, filesOwed, type Run, reopenable } from '../record/run.ts'
import type { InformalTask, Plan, Workflow } from '../workflow.ts'
import { historyOf } from './history.ts'
import { finalityOf, outlineOf, priorityOf, sentBackOf, timeOf, versionView } from './parts.ts'
import { type WorkItem, workItemsOf } from './work-items.ts'

const personalRoom = 'Personal'

export function agendaOf(workflow: Workflow): AgendaView {
  const { host, records, person, alerts } = workflow
  const informal = person.informal.all().sort((a, b) => a.addedAt - b.addedAt)
  const formal = workItemsOf(workflow).sort((a, b) => a.run.log.start.at - b.run.log.start.at)
  const items = [
    ...formal.map(item => agendaItem(workflow, item)),
    ...informal.map(task => informalItem(workflow, task)),
  ].sort(byUrgency)
  const processRooms = records
    .active()
    .flatMap(({ definition }) => definition.tasks.map(it => outlineOf(it, definition.name).room))
  const rooms = new Set([...processRooms, ...informal.flatMap(it => it.room ?? []), personalRoom])
  const count = (room: string, status: AgendaItem['status']): number =>
    items.filter(item => item.room === room && item.status === status).length
  return {
    person: host.members.self.name,
    items,
    rooms: [...rooms].map(room => ({
      room,
      ready: count(room, 'ready'),
      waiting: count(room, 'wait'),
    })),
    notices: noticesOf(workflow),
    provisional: provisionalOf(workflow),
    alerts: alerts.list(),
  }
}

function byUrgency(a: AgendaItem, b: AgendaItem): number {
  const dueAt = ({ due }: AgendaItem): number => (due ? Date.parse(due) : Number.MAX_VALUE)
  return (
    Number(a.status === 'wait') - Number(b.status === 'wait') ||
    priorities.indexOf(a.priority) - priorities.indexOf(b.priority) ||
    dueAt(a) - dueAt(b)
  )
}

function agendaItem(workflow: Workflow, item: WorkItem): AgendaItem {
  const { host, person } = workflow
  const { run, task, holder } = item
  const { step, round } = task
  const { instance, start, definition } = run
  const { kind, room, role } = outlineOf(step, definition.name)
  const own = person.plans.get(keyOf(instance, step.name))
  const priority = own?.priority ?? start.priority ?? step.priority
  return {
    ...{ item: item.id, kind, task: step.name, room },
    status: task.status === 'ready' ? 'ready' : 'wait',
    ...timing(workflow, { priority, dueAt: own?.dueAt ?? dueOf(run, task) }),
    ...{ instance, title: start.title, process: definition.name, role, round },
    for: holder === host.members.self.key ? undefined : host.nameOf(holder),
    inputs: item.inputs.map(input => versionView(workflow, run, input)),
    returned: (task.sentBack ? step.provides : [])
      .flatMap(it => run.versions.get(it)?.findLast(old => old.step === step && !old.void) ?? [])
      .map(version => versionView(workflow, run, version)),
    plan: planView(own),
    provides: filesOwed(step),
    tools: step.applications.map(application => ({
      application,
      configured: person.tools.get(application) !== undefined,
    })),
    sentBack: sentBackOf(workflow, task),
    backTo: reopenable(run, step).map(other => other.name),
  }
}

function informalItem(workflow: Workflow, informal: InformalTask): AgendaItem {
  const { item, task, room = personalRoom } = informal
  return {
    ...{ item, kind: 'informal', task, status: 'ready', room, ...timing(workflow, informal) },
    ...{ plan: planView(informal), inputs: [], returned: [], provides: [], tools: [], backTo: [] },
  }
}

function timing({ host }: Workflow, plan: Plan): Pick<AgendaItem, 'priority' | 'due' | 'overdue'> {
  const overdue = (plan.dueAt ?? Infinity) < host.clock.now()
  return { priority: priorityOf(plan.priority), due: timeOf(plan.dueAt), overdue }
}

function planView({ priority, dueAt }: Plan = {}): AgendaItem['plan'] {
  return { priority: priority === undefined ? undefined : priorityOf(priority), due: timeOf(dueAt) }
}

function provisionalOf({ host, records }: Workflow): AgendaView['provisional'] {
  return records.unsettled().flatMap(run =>
    historyOf(host, run)
      .filter(line => line.provisional && line.by === host.members.self.name)
      .map(line => ({
        ...line,
        ...finalityOf(host, run),
        instance: run.instance,
        title: run.start.title,
      })),
  )
}

function noticesOf({ host, records }: Workflow): AgendaView['notices'] {
  const { notices, voidNoticeMs } = workflowLimits
  const me = host.members.self.name
  const isFresh = ({ changedAt }: Header): boolean => host.clock.now() - changedAt < voidNoticeMs
  const recent = records.list().filter((it, place) => it.isActive || isFresh(it) || place < notices)
  return (
    recent
      .flatMap(header => {
        const { instance, title } = header
        return historyOf(host, records.get(instance) as Run)
          .filter(line => line.by !== me || (line.void && isFresh(header)))
          .map(line => ({ ...line, instance, title }))
      })
      .reverse()
      // An act may be found void long after it was signed, and newer news must not push that out.
      .sort((a, b) => Number(b.by === me) - Number(a.by === me) || b.at.localeCompare(a.at))
      .slice(0, notices)
  )
}
