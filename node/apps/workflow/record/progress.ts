// How tasks become ready and complete, and how a rejection takes that back.
import type { Act, FileRef } from './acts.ts'
import type { Step } from './definition.ts'
import {
  type Answer,
  awaitedOf,
  holdersOf,
  inputOf,
  inputsOf,
  isComplete,
  type Run,
  suffices,
  type Task,
  type Version,
} from './run.ts'

export function addVersions(
  run: Run,
  act: Act,
  files: FileRef[],
  step?: Step,
  fault?: string,
): void {
  for (const file of files) {
    const versions = run.versions.get(file.deliverable) ?? []
    const standing = { current: fault === undefined, void: fault }
    versions.push({ ...file, version: versions.length + 1, step, act, ...standing })
    run.versions.set(file.deliverable, versions)
  }
}

export function advance(run: Run, at: number): void {
  const tasks = [...run.tasks.values()]
  for (const task of tasks) {
    const { step } = task
    if (task.status === 'wait' && canBegin(run, step))
      Object.assign(task, { status: 'ready', readyAt: at })
    if (task.status !== 'ready') continue
    // Approvals that add up must be of the same versions.
    task.answers = task.answers.filter(({ saw }) =>
      saw.every(seen => inputOf(run, step, seen.deliverable)?.hash === seen.hash),
    )
    if (isAnswered(run, task)) complete(run, task)
  }
  // The other branch of an or-join holds nothing up.
  if (tasks.every(task => task.step.next.length > 0 || task.status === 'complete'))
    end(run, 'complete', at)
}

function canBegin(run: Run, step: Step): boolean {
  const isNext = step.predecessors.every(other => isComplete(run, other))
  return isNext && suffices(step, it => inputOf(run, step, it) !== undefined)
}

function isAnswered(run: Run, task: Task): boolean {
  if (task.answers.length === 0) return false
  if (task.step.approval !== 'all') return true
  return holdersOf(run, task.step.role).length > 0 && awaitedOf(run, task).length === 0
}

function complete(run: Run, task: Task): void {
  const { step, answers } = task
  task.status = 'complete'
  for (const { act } of answers) addVersions(run, act, act.deed.files, step)
  const given = answers.flatMap(({ act }) => act.deed.files.map(file => file.deliverable))
  const { act, saw } = answers.at(-1) as Answer
  for (const deliverable of step.provides.filter(it => !given.includes(it))) {
    const approved = saw.find(input => input.deliverable === deliverable) ?? saw[0]
    if (approved) addVersions(run, act, [{ ...approved, deliverable }], step)
  }
}

export function end(run: Run, status: Run['status'], at: number): void {
  Object.assign(run, { status, endedAt: at })
  for (const task of run.tasks.values()) if (task.status !== 'complete') task.status = 'skipped'
}

/** Reopens the targets, and voids all that rests on them. */
export function sendBack(run: Run, act: Act<'answer'>, rejected: Step, targets: Step[]): void {
  const voided = new Set([...targets, rejected])
  const isVoid = ({ step }: Version): boolean => step !== undefined && voided.has(step)
  for (const { step, status, answers } of run.tasks.values()) {
    if (status === 'wait') continue
    const used = status === 'ready' ? inputsOf(run, step) : answers.flatMap(({ saw }) => saw)
    if (used.some(isVoid) || step.predecessors.some(other => voided.has(other))) voided.add(step)
  }
  for (const version of [...run.versions.values()].flat()) version.current &&= !isVoid(version)
  for (const task of run.tasks.values()) {
    if (!voided.has(task.step)) continue
    const fresh = { status: 'wait', readyAt: undefined, answers: [], reached: new Set() }
    Object.assign(task, fresh, { round: task.round + 1, sentBack: act })
  }
  advance(run, act.at)
}
