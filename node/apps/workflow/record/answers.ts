// Finished work, approvals and rejections.
import type { Act } from './acts.ts'
import type { Step } from './definition.ts'
import { advance, end, sendBack } from './progress.ts'
import {
  awaitedOf,
  filesOwed,
  inputOf,
  type Run,
  reopenable,
  reworkOf,
  suffices,
  type Task,
  type Version,
} from './run.ts'

export function answerFault(run: Run, act: Act<'answer'>): string | undefined {
  const { by, deed } = act
  const task = run.tasks.get(deed.task)
  if (!task) return 'The process has no such task.'
  const { step } = task
  if (deed.round !== task.round)
    return `It is for round ${deed.round}, and the task is in round ${task.round}.`
  if (task.status !== 'ready')
    return task.status === 'wait' ? 'The task is not ready.' : 'The task is already complete.'
  if (by !== deed.for && run.standIns.get(deed.for) !== by)
    return 'The signer is not the stand-in of the person that it is for.'
  if (!awaitedOf(run, task).includes(deed.for))
    return `The person that it is for has answered, or is not a holder of the role ${step.role}.`
  const saw = versionsSeen(run, step, act)
  const seen = new Set(saw.map(version => version.deliverable))
  if (saw.length < deed.saw.length || !suffices(step, it => seen.has(it)))
    return 'It is about other versions than those that the task works from.'
  if (deed.verdict === 'reject') return rejectionFault(run, step, act)
  if ((deed.verdict === 'approve') !== (step.approval !== undefined))
    return step.approval
      ? `${step.name} is an approval. Approve or reject it.`
      : `${step.name} is not an approval. Mark it as done.`
  return filesFault(step, act)
}

function rejectionFault(run: Run, step: Step, { deed }: Act<'answer'>): string | undefined {
  const earlier = reopenable(run, step).map(other => other.name)
  if (!deed.comment?.trim()) return 'A rejection needs a reason.'
  if (deed.files.length > 0) return 'A rejection provides no files.'
  if (earlier.length === 0 && (deed.to !== undefined || !step.approval))
    return `No task comes before ${step.name}, so nothing can be sent back.`
  if (deed.to === undefined || earlier.includes(deed.to)) return undefined
  return `Work can go back only to a complete task before this one: ${earlier.join(', ')}.`
}

function filesFault(step: Step, { deed }: Act<'answer'>): string | undefined {
  const given = deed.files.map(file => file.deliverable)
  if (given.some((it, index) => !step.provides.includes(it) || given.indexOf(it) < index))
    return `It has a file that ${step.name} does not provide, or two for one deliverable.`
  const lacking = filesOwed(step).filter(it => !given.includes(it))
  return lacking.length > 0 ? `${step.name} needs a file for: ${lacking.join(', ')}.` : undefined
}

function versionsSeen(run: Run, step: Step, { deed }: Act<'answer'>): Version[] {
  return deed.saw.flatMap(({ deliverable, hash }) => {
    const input = step.needs.includes(deliverable) ? inputOf(run, step, deliverable) : undefined
    return input?.hash === hash ? [input] : []
  })
}

export function takeAnswer(run: Run, act: Act<'answer'>): void {
  const { deed, at } = act
  const task = run.tasks.get(deed.task) as Task
  const { step } = task
  task.answers.push({ act, saw: versionsSeen(run, step, act) })
  if (deed.verdict !== 'reject') {
    advance(run, at)
    return
  }
  const chosen = reopenable(run, step).filter(other => other.name === deed.to)
  const targets = chosen.length > 0 ? chosen : reworkOf(run, step)
  if (targets.length > 0) sendBack(run, act, step, targets)
  else end(run, 'rejected', at)
}
