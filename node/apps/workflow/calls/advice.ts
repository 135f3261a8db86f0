// Explanations and deliberations, which any task can have.
import { z } from 'zod'
import { type Explanation, noteKinds } from '../../../../agents/apps/workflow/formats/views.ts'
import { AreError } from '../../../errors.ts'
import { instanceNamed, taskNamed } from '../naming.ts'
import { shortId } from '../record/acts.ts'
import { issuesOf } from '../views/deliberation.ts'
import { explain } from '../views/explanation.ts'
import { workItemNamed } from '../views/work-items.ts'
import { changing, enact, nameInput, reading, textInput } from './call.ts'
import { oneInstance } from './instances.ts'
import { informalNamed, oneItem } from './work.ts'

export const explainTask = reading(
  z.union([oneItem, oneInstance.extend({ task: nameInput })]),
  (input, workflow): Explanation => {
    if ('instance' in input) {
      const run = instanceNamed(workflow.records, input.instance)
      return explain(workflow, run, taskNamed(run, input.task))
    }
    const informal = informalNamed(workflow, input.item)
    if (informal) {
      const why = ['You put it on your agenda yourself. It is part of no process.']
      return {
        task: informal.task,
        why,
        needs: ['It needs nothing.'],
        follows: ['Nobody waits for it.'],
      }
    }
    const { run, task } = workItemNamed(workflow, input.item)
    return explain(workflow, run, task)
  },
)

export const listIssues = reading(
  oneInstance.extend({ task: nameInput.optional() }),
  ({ instance, task }, { host, records }) => {
    const run = instanceNamed(records, instance)
    return issuesOf(host, run, task && taskNamed(run, task).step.name)
  },
)

export const addNote = changing(
  oneInstance.extend({
    kind: z.enum(noteKinds),
    text: textInput.min(1),
    task: nameInput.optional(),
    on: nameInput.optional(),
    stance: z.enum(['for', 'against']).optional(),
  }),
  ({ instance, kind, text, stance, ...place }, workflow, later) => {
    const run = instanceNamed(workflow.records, instance)
    const parent = [...run.notes.values()].find(({ act }) => shortId('n', act.id) === place.on)?.act
    if (place.on !== undefined && !parent)
      throw new AreError('not-found', `${run.start.title} has no note ${place.on}.`)
    const task = parent?.deed.task ?? (place.task && taskNamed(run, place.task).step.name)
    if (!task) throw new AreError('invalid', 'Name the task of an issue, or the note to answer.')
    const deed = { kind: 'note', noteKind: kind, task, on: parent?.id, stance, text } as const
    return { note: shortId('n', enact(workflow, run, deed, later)) }
  },
)
