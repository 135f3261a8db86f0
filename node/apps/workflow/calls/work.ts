// What a person does with their agenda.
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Verdict } from '../../../../agents/apps/workflow/formats/views.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { keyOf } from '../../../platform/store/table.ts'
import { oneOf, spelled } from '../naming.ts'
import { type FileRef, fileSchema, shortId } from '../record/acts.ts'
import { agendaOf } from '../views/agenda.ts'
import { rankOf } from '../views/parts.ts'
import { readyItemNamed, workItemNamed, workItemsOf } from '../views/work-items.ts'
import type { InformalTask, Plan, Workflow } from '../workflow.ts'
import {
  changing,
  dueAtOf,
  dueInput,
  enact,
  type Later,
  labelInput,
  nameInput,
  priorityInput,
  reading,
  textInput,
} from './call.ts'

export const oneItem = z.object({ item: nameInput })
const answerInput = oneItem.extend({
  comment: textInput.optional(),
  files: z.array(fileSchema).default([]),
})

export interface Answered {
  item: string
  task: string
  instance?: string
}

export const listWorkItems = reading(z.object({}), (_, workflow) => agendaOf(workflow))

export const completeWorkItem = changing(
  answerInput,
  async (input, workflow, later): Promise<Answered> => {
    const informal = informalNamed(workflow, input.item)
    if (!informal) return answer('done', input, workflow, later)
    later(() => workflow.person.informal.delete(informal.item))
    return { item: informal.item, task: informal.task }
  },
)

export const approveWorkItem = changing(answerInput, (input, workflow, later) => {
  const { id, task, inputs } = workItemNamed(workflow, input.item)
  // A name could by now stand for a version that the person has not seen.
  const isFirst = task.round === 1 && inputs.every(({ version }) => version === 1)
  if (isFirst || spelled(input.item, [id])) return answer('approve', input, workflow, later)
  const versions = inputs.map(it => ` It has version ${it.version} of ${it.deliverable}.`).join('')
  throw new AreError(
    'conflict',
    `${task.step.name} is in round ${task.round}.${versions} If that is what you have read, approve it by its id, ${id}.`,
  )
})

export const rejectWorkItem = changing(
  oneItem.extend({ reason: textInput.min(1, 'must say why'), to: nameInput.optional() }),
  ({ item, reason, to }, workflow, later) =>
    answer('reject', { item, comment: reason, files: [], to }, workflow, later),
)

async function answer(
  verdict: Verdict,
  input: { item: string; comment?: string; files: FileRef[]; to?: string },
  workflow: Workflow,
  later: Later,
): Promise<Answered> {
  const { id, run, task, holder, inputs } = readyItemNamed(workflow, input.item)
  const { step, round } = task
  const { files, comment } = input
  const saw = inputs.map(({ deliverable, hash }) => ({ deliverable, hash }))
  const to = input.to && oneOf(input.to, run.tasks.keys(), `task of ${run.start.title}`)
  const about = { task: step.name, round, for: holder, saw }
  enact(workflow, run, { kind: 'answer', verdict, ...about, files, comment, to }, later)
  await workflow.fileStore.adopt(run.instance, files)
  return { item: id, task: step.name, instance: run.instance }
}

export const addTask = changing(
  z.object({
    task: labelInput,
    priority: priorityInput.optional(),
    due: dueInput.optional(),
    room: labelInput.optional(),
  }),
  ({ task, priority, due, room }, { host, person }, later) => {
    const item = shortId('t', hashOf(randomUUID()))
    const plan = { priority: rankOf(priority), dueAt: dueAtOf(due) }
    later(person.informal.putting(item, { item, task, room, ...plan, addedAt: host.clock.now() }))
    return { item }
  },
)

export const planWorkItem = changing(
  oneItem.extend({
    priority: priorityInput.nullable().optional(),
    due: dueInput.nullable().optional(),
  }),
  ({ item, priority, due }, workflow, later) => {
    const { informal, plans } = workflow.person
    const replanned = (before: Plan = {}): Plan => ({
      priority: priority === null ? undefined : (rankOf(priority) ?? before.priority),
      dueAt: due === null ? undefined : (dueAtOf(due) ?? before.dueAt),
    })
    const own = informalNamed(workflow, item)
    if (own) {
      later(informal.putting(own.item, { ...own, ...replanned(own) }))
      return { item: own.item }
    }
    const { id, run, task } = workItemNamed(workflow, item)
    const key = keyOf(run.instance, task.step.name)
    later(() => plans.put(key, replanned(plans.get(key))))
    return { item: id }
  },
)

/** By its id, or by its text if no work item has that name. */
export function informalNamed(workflow: Workflow, given: string): InformalTask | undefined {
  const { informal } = workflow.person
  const formalNames = workItemsOf(workflow).map(({ task }) => task.step.name)
  if (spelled(given, formalNames)) return undefined
  return informal.get(given) ?? informal.all().find(({ task }) => spelled(given, [task]))
}
