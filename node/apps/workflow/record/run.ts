// How an instance stands. `rules.ts` builds it from the acts, and all else only reads it.
import type { ProcessDefinition } from '../../../../agents/apps/workflow/formats/tacl/definition.ts'
import type { InstanceStatus, TaskStatus } from '../../../../agents/apps/workflow/formats/views.ts'
import type { Hash } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Act, DeedOf, FileRef } from './acts.ts'
import type { Step } from './definition.ts'
import type { Log } from './log.ts'

export interface Version extends FileRef {
  version: number
  step?: Step
  act: Act
  current: boolean
  /** Why the answer that it came with did not count. */
  void?: string
}

export interface Answer {
  act: Act<'answer'>
  saw: Version[]
}

export interface Task {
  step: Step
  status: TaskStatus
  round: number
  readyAt?: number
  answers: Answer[]
  /** Whose peers have signed for this round. */
  reached: Set<PublicKey>
  sentBack?: Act<'answer'>
}

export interface Note {
  act: Act<'note'>
  replies: Note[]
  /** Of an issue: the decision that stands. */
  decision?: Act<'note'>
}

export interface Run {
  instance: string
  log: Log
  start: DeedOf<'start'>
  definition: ProcessDefinition
  starter: PublicKey
  status: InstanceStatus
  endedAt?: number
  /** The answers that count and can still be voided, each with the holders who have yet to hear. */
  provisional: Map<Hash, PublicKey[]>
  /** By name, each after all that it depends on. */
  tasks: Map<string, Task>
  cast: Map<string, PublicKey[]>
  /** By whom they stand in for. */
  standIns: Map<PublicKey, PublicKey>
  /** By whom it is for, the serial of the notice that the last naming followed, if it followed one. */
  standInNotices: Map<PublicKey, number | undefined>
  /** Each role's actor agents. Only the last is the current one. */
  actors: Map<string, string[]>
  /** By deliverable, the oldest first, and then those of void answers. */
  versions: Map<string, Version[]>
  notes: Map<Hash, Note>
  /** Every act in the agreed order, with the reason if it did not count. */
  history: { act: Act; fault?: string }[]
}

export function taskOf(run: Run, step: Step): Task {
  return run.tasks.get(step.name) as Task
}

export function holdersOf(run: Run, role: string): PublicKey[] {
  return run.cast.get(role) ?? []
}

export function holdsRole(run: Run, person: PublicKey): boolean {
  return [...run.cast.values()].some(people => people.includes(person))
}

/** Whether a person still gets the files. Whoever has ever had a part gets the acts. */
export function hasPart(run: Run, person: PublicKey): boolean {
  const standsIn = [...run.standIns].some(([absent, by]) => by === person && holdsRole(run, absent))
  return person === run.starter || holdsRole(run, person) || standsIn
}

export function isComplete(run: Run, step: Step): boolean {
  return taskOf(run, step).status === 'complete'
}

/** The version that a task works from. It has none while an earlier task is still to revise it. */
export function inputOf(run: Run, step: Step, deliverable: string): Version | undefined {
  if (step.revisers.get(deliverable)?.some(other => !isComplete(run, other))) return undefined
  return run.versions
    .get(deliverable)
    ?.findLast(it => it.current && (!it.step || step.earlier.has(it.step)))
}

export function inputsOf(run: Run, step: Step): Version[] {
  return step.needs.flatMap(deliverable => inputOf(run, step, deliverable) ?? [])
}

export function suffices({ requires }: Step, has: (deliverable: string) => boolean): boolean {
  return requires.length === 0 || requires.some(join => join.every(has))
}

/** An approval of something needs no file: what it provides is what was approved. */
export function filesOwed({ approval, needs, provides }: Step): string[] {
  return approval && needs.length > 0 ? [] : provides
}

/** The holders whose answer a task that is not over still lacks. */
export function awaitedOf(run: Run, { step, status, answers }: Task): PublicKey[] {
  if (status === 'complete' || status === 'skipped') return []
  const answered = new Set(answers.map(({ act }) => act.deed.for))
  return holdersOf(run, step.role).filter(holder => !answered.has(holder))
}

/** Those who may answer a task: the awaited, and their stand-ins. */
export function answerersOf(run: Run, task: Task): PublicKey[] {
  const awaited = awaitedOf(run, task)
  return [...new Set([...awaited, ...awaited.flatMap(key => run.standIns.get(key) ?? [])])]
}

/** The holders who have yet to hear of an answer before all is final. The starter hears last. */
export function unheardOf(run: Run): PublicKey[] {
  return [...new Set([...run.provisional.values()].flat())]
}

export function readyTasks(run: Run): Task[] {
  return [...run.tasks.values()].filter(task => task.status === 'ready')
}

/** Where a rejection can send work back to. */
export function reopenable(run: Run, step: Step): Step[] {
  return [...step.earlier].filter(other => isComplete(run, other))
}

/** Where it goes if the rejecter makes no choice. */
export function reworkOf(run: Run, step: Step): Step[] {
  const complete = reopenable(run, step)
  const named = complete.filter(other => step.rework.includes(other.name))
  return named.length > 0 ? named : complete.filter(other => other.next.includes(step))
}

export function dueOf(run: Run, { step: { due }, readyAt }: Task): number | undefined {
  const own = due && ('atMs' in due ? due.atMs : (readyAt ?? Infinity) + due.afterMs)
  const earliest = Math.min(own ?? Infinity, run.start.dueAt ?? Infinity)
  return earliest === Infinity ? undefined : earliest
}
