// What several views show alike.
import type {
  ProcessDefinition,
  TaskDefinition,
} from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import {
  type Edge,
  type Finality,
  type Priority,
  priorities,
  type SentBack,
  type TaskOutline,
  type VersionView,
} from '../../../../agents/apps/workflow/formats/views.ts'
import type { AppHost } from '../../app-host.ts'
import { type Step, stepsOf } from '../record/definition.ts'
import { type Run, type Task, unheardOf, type Version } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'

export function timeOf(ms: number): string
export function timeOf(ms: number | undefined): string | undefined
export function timeOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString()
}

export function priorityOf(rank = 3): Priority {
  return priorities[rank - 1] as Priority
}

export function rankOf(priority: Priority | undefined): number | undefined {
  return priority && priorities.indexOf(priority) + 1
}

/** A task that names no room is in one of its process's name. */
export function outlineOf(task: TaskDefinition, process: string): TaskOutline {
  const { name, role, approval, room = process, requires, provides, after, applications } = task
  return {
    task: name,
    role,
    kind: approval ? 'approval' : 'work',
    everyone: approval === 'all',
    ...{ room, requires, provides, after, applications },
  }
}

export function versionView({ host, fileStore }: Workflow, run: Run, it: Version): VersionView {
  const { deliverable, version, name, sizeBytes, hash, step, act, current } = it
  return {
    ...{ deliverable, version, name, sizeBytes, hash, current },
    task: step?.name,
    by: host.nameOf(act.by),
    at: timeOf(act.at),
    comment: act.deed.kind === 'answer' ? act.deed.comment : undefined,
    void: it.void,
    here: fileStore.has(run.instance, hash),
  }
}

export function sentBackOf({ host }: Workflow, { sentBack }: Task): SentBack | undefined {
  if (!sentBack) return undefined
  const { by, at, deed } = sentBack
  return { by: host.nameOf(by), from: deed.task, reason: deed.comment ?? '', at: timeOf(at) }
}

export function listed(names: string[]): string {
  return new Intl.ListFormat('en-GB').format(names)
}

export function finalityOf(host: AppHost, run: Run): Finality {
  if (run.provisional.size === 0) return { final: true, finalAfter: [] }
  const unheard = unheardOf(run).filter(key => host.members.get(key))
  // The starter signs last, but at its own peer it is plain that it has heard.
  const isPlain = run.starter === host.members.self.key && unheard.length > 0
  const awaited = isPlain ? unheard : [...unheard, run.starter]
  return { final: false, finalAfter: awaited.map(key => host.nameOf(key)) }
}

export function edgesOf(definition: ProcessDefinition): Edge[] {
  return stepsOf(definition).flatMap(edgesTo)
}

function edgesTo(step: Step): Edge[] {
  const to = step.name
  const supplies = step.suppliers.flatMap(({ name: from, provides }) =>
    provides
      .filter(deliverable => step.needs.includes(deliverable))
      .map(deliverable => {
        const isNeeded = step.requires.every(join => join.includes(deliverable))
        return { from, to, deliverable, join: isNeeded ? ('and' as const) : ('or' as const) }
      }),
  )
  const isImplied = (from: string): boolean =>
    supplies.some(edge => edge.from === from && edge.join === 'and')
  const orders = step.predecessors.filter(({ name }) => !isImplied(name))
  return [...supplies, ...orders.map(({ name }) => ({ from: name, to, join: 'and' as const }))]
}
