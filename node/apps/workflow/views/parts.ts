// What several views show alike.
import type { TaskDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import {
  type Priority,
  priorities,
  type SentBack,
  type TaskOutline,
  type VersionView,
} from '../../../../agents/apps/workflow/formats/views.ts'
import type { Run, Task, Version } from '../record/run.ts'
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
