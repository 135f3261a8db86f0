import type { z } from 'zod'
import type {
  AgendaItem,
  Finality,
  InstanceStatus,
  ProfileView,
} from '../../../../agents/apps/workflow/formats/views.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Operation } from '../../../doors/api/operation.ts'
import { AreError } from '../../../errors.ts'
import { explainTask } from '../calls/advice.ts'
import { type Call, nameInput } from '../calls/call.ts'
import { getProfile, setProfile, setTool } from '../calls/profile.ts'
import * as work from '../calls/work.ts'
import { type Upload, uploadsOf } from '../files/uploads.ts'
import { baseOf, startTool } from '../files/workbench.ts'
import { instanceNamed } from '../naming.ts'
import { type Context, operation, type WorkflowParts } from '../parts.ts'
import type { Header } from '../record/records.ts'
import { filesOwed } from '../record/run.ts'
import { agendaOf } from '../views/agenda.ts'
import { finalityOf } from '../views/parts.ts'
import { readyItemNamed, requireFile } from '../views/work-items.ts'
import type { Workflow } from '../workflow.ts'
import { call, filesInput, served } from './workflow-calls.ts'

type Receipt = work.Answered &
  Finality & { status?: InstanceStatus; behind: string[]; away: string[] }

function receiptOf(workflow: Workflow, answered: work.Answered): Receipt {
  if (answered.instance === undefined)
    return { ...answered, final: true, finalAfter: [], behind: [], away: [] }
  const { host, records, exchange } = workflow
  const run = instanceNamed(records, answered.instance)
  const { instance, status } = run
  const behind = exchange.behind(records.header(instance) as Header)
  const away = behind.filter(key => !host.calls.canReach(key))
  const nameOf = (key: PublicKey): string => host.nameOf(key)
  return {
    ...answered,
    status,
    ...finalityOf(host, run),
    behind: behind.map(nameOf),
    away: away.map(nameOf),
  }
}

const answerInput = work.completeWorkItem.input.extend({ files: filesInput })

function answering(
  summary: string,
  answer: typeof work.completeWorkItem,
): Operation<WorkflowParts, typeof answerInput, Receipt> {
  return operation({
    summary,
    input: answerInput,
    async run(input, context) {
      const { workflow } = context
      const answered = await workflow.fileStore.withUploads(await gather(workflow, input), files =>
        call(context, answer, { ...input, files }),
      )
      return receiptOf(workflow, answered)
    },
  })
}

/** The files that were given, and for the other deliverables the person's saved drafts. */
async function gather(workflow: Workflow, input: z.output<typeof answerInput>): Promise<Upload[]> {
  if (work.informalNamed(workflow, input.item))
    return uploadsOf(input.files, [], 'An informal task')
  const item = readyItemNamed(workflow, input.item)
  const { step } = item.task
  const uploads = uploadsOf(input.files, step.provides, step.name)
  for (const deliverable of filesOwed(step)) {
    if (uploads.some(upload => upload.deliverable === deliverable)) continue
    const draft = await workflow.workbench.draftOf(item, deliverable)
    if (draft) uploads.push(draft)
  }
  return uploads
}

function editing<Schema extends z.ZodType<object>>(
  summary: string,
  edit: Call<Schema, void>,
): Operation<WorkflowParts, Schema, ProfileView> {
  return operation({
    summary,
    input: edit.input,
    async run(input, context) {
      await call(context, edit, input)
      return call(context, getProfile, {})
    },
  })
}

export const agendaOperations = {
  agenda: served("Get this person's work items, rooms and notices", work.listWorkItems),
  'agenda-explain': served('Say why a task is there, what it needs and what follows', explainTask),
  'agenda-add': served('Add an informal task', work.addTask),
  'agenda-done': answering('Finish a work item, with its files', work.completeWorkItem),
  'agenda-approve': answering('Sign an approval', work.approveWorkItem),
  profile: served("Get this person's profile", getProfile),
  'profile-set': editing('Change the full name or the skills', setProfile),
  'profile-tool': editing('Set or remove the tool for an application', setTool),

  'agenda-reject': operation({
    summary: 'Send work back, with a reason',
    input: work.rejectWorkItem.input,
    run: async (input, context: Context<never>) =>
      receiptOf(context.workflow, await call(context, work.rejectWorkItem, input)),
  }),

  'agenda-plan': operation({
    summary: "Set one's own priority or due time for a work item",
    input: work.planWorkItem.input,
    async run(input, context: Context<never>): Promise<AgendaItem> {
      const { item } = await call(context, work.planWorkItem, input)
      const planned = agendaOf(context.workflow).items.find(each => each.item === item)
      if (planned) return planned
      throw new AreError('conflict', `${input.item} has just changed. \`are agenda\` shows how.`)
    },
  }),

  // No agent and no other peer has a way to this: it is neither a call nor a service.
  'agenda-open': operation({
    summary: "Open a work item's files in a tool of the profile",
    input: work.oneItem.extend({ application: nameInput.optional() }),
    async run(input, { workflow }: Context<never>) {
      const item = readyItemNamed(workflow, input.item)
      const { name, applications, provides } = item.task.step
      const wanted = input.application === undefined ? applications : [input.application]
      const [tool] = wanted.flatMap(application => workflow.person.tools.get(application) ?? [])
      if (!tool) {
        const fault = wanted[0]
          ? `Your profile has no tool for ${wanted[0]}`
          : `${name} names no application`
        throw new AreError('not-found', `${fault}. See \`are profile\`.`)
      }
      for (const base of provides.flatMap(deliverable => baseOf(item, deliverable) ?? []))
        requireFile(workflow, item.run, base)
      const files = await workflow.workbench.layOut(item)
      await startTool(tool, files)
      return { application: tool.application, command: tool.command, files }
    },
  }),
}
