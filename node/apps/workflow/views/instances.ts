import type {
  AnswerView,
  InstanceSummary,
  InstanceView,
  TaskView,
} from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import type { AppHost } from '../../app-host.ts'
import type { Header } from '../record/records.ts'
import {
  type Answer,
  awaitedOf,
  dueOf,
  holdersOf,
  type Run,
  readyTasks,
  type Task,
} from '../record/run.ts'
import type { Workflow } from '../workflow.ts'
import { issuesOf } from './deliberation.ts'
import { historyOf } from './history.ts'
import {
  edgesOf,
  finalityOf,
  outlineOf,
  priorityOf,
  sentBackOf,
  timeOf,
  versionView,
} from './parts.ts'

export function summaryOf(host: AppHost, run: Run): InstanceSummary {
  const { instance, start, status, tasks } = run
  const awaited = new Set(readyTasks(run).flatMap(task => awaitedOf(run, task)))
  const complete = [...tasks.values()].filter(task => task.status === 'complete').length
  return {
    instance,
    title: start.title,
    process: run.definition.name,
    status,
    ...finalityOf(host, run),
    startedBy: host.nameOf(run.starter),
    startedAt: timeOf(run.log.start.at),
    endedAt: timeOf(run.endedAt),
    priority: priorityOf(start.priority),
    due: timeOf(start.dueAt),
    progress: { complete, tasks: tasks.size },
    waitingFor: [...awaited].map(key => host.nameOf(key)),
  }
}

export function instanceView(workflow: Workflow, run: Run): InstanceView {
  const { host, records, exchange } = workflow
  const nameOf = (key: PublicKey): string => host.nameOf(key)
  const tasks = [...run.tasks.values()]
  return {
    ...summaryOf(host, run),
    tasks: tasks.map(task => taskView(workflow, run, task)),
    edges: edgesOf(run.definition),
    roles: [...run.cast].map(([role, people]) => {
      const actor = run.actors.get(role)?.at(-1)
      const position = actor === undefined ? undefined : host.agents.positionOf(actor)
      const isAbout = run.status === 'active' && position?.ended === false
      const actorAt = isAbout ? nameOf(position.peer) : undefined
      return { role, people: people.map(nameOf), actor, actorAt }
    }),
    standIns: [...run.standIns].map(([absent, by]) => ({ for: nameOf(absent), by: nameOf(by) })),
    deliverables: [...run.versions.values()].flat().map(it => versionView(workflow, run, it)),
    history: historyOf(host, run),
    behind: exchange.behind(records.header(run.instance) as Header).map(nameOf),
    mine: run.starter === host.members.self.key,
  }
}

function taskView(workflow: Workflow, run: Run, task: Task): TaskView {
  const { host } = workflow
  const { step, status, round } = task
  return {
    ...outlineOf(step, run.definition.name),
    status,
    round,
    people: holdersOf(run, step.role).map(key => host.nameOf(key)),
    awaited: awaitedOf(run, task).map(key => {
      const standIn = run.standIns.get(key)
      return {
        person: host.nameOf(key),
        standIn: standIn && host.nameOf(standIn),
        present: host.calls.canReach(key),
        reached: task.reached.has(key),
      }
    }),
    answers: task.answers.map(answer => answerView(host, run, answer)),
    sentBack: sentBackOf(workflow, task),
    due: timeOf(dueOf(run, task)),
    openIssues: issuesOf(host, run, step.name).filter(issue => !issue.decided).length,
  }
}

function answerView(
  host: AppHost,
  run: Run,
  { act: { id, by, at, deed }, saw }: Answer,
): AnswerView {
  return {
    verdict: deed.verdict,
    by: host.nameOf(by),
    key: by,
    for: deed.for === by ? undefined : host.nameOf(deed.for),
    at: timeOf(at),
    round: deed.round,
    saw: saw.map(({ deliverable, version, hash }) => ({ deliverable, version, hash })),
    comment: deed.comment,
    final: !run.provisional.has(id),
  }
}
