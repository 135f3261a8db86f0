import type { InstanceView } from '../../../../agents/apps/workflow/formats/views.ts'
import { addNote, listIssues } from '../calls/advice.ts'
import * as definitions from '../calls/definitions.ts'
import { oneVersion, versionNamed } from '../calls/deliverables.ts'
import * as instances from '../calls/instances.ts'
import * as people from '../calls/people.ts'
import * as roles from '../calls/roles.ts'
import { uploadsOf } from '../files/uploads.ts'
import { instanceNamed } from '../naming.ts'
import { type Context, operation } from '../parts.ts'
import { instanceView } from '../views/instances.ts'
import { versionView } from '../views/parts.ts'
import { requireFile } from '../views/work-items.ts'
import { call, filesInput, previewed, served } from './workflow-calls.ts'

const { startProcess, finalizeProcessInstance, terminateProcessInstance } = instances

function viewOf({ workflow }: Context<never>, { instance }: { instance: string }): InstanceView {
  return instanceView(workflow, instanceNamed(workflow.records, instance))
}

export const workflowOperations = {
  'workflow-define': served('Define the processes of a TACL file', definitions.defineProcess),
  'workflow-definitions': served(
    'List the processes that are defined here',
    definitions.listProcessDefinitions,
  ),
  'workflow-define-preview': previewed(
    'Check a TACL text, and say what defining it would change',
    definitions.defineProcess,
  ),
  'workflow-source': served('Get the TACL text of a definition', definitions.getProcessSource),
  'workflow-undefine': served('Remove a definition', definitions.deleteProcessDefinition),
  'workflow-assign': served('Say who holds a role', roles.assignRole),
  'workflow-assign-preview': previewed('Say what assigning a role would change', roles.assignRole),
  'workflow-stand-in': served("Name or withdraw a person's stand-in", people.assignStandIn),
  'workflow-people': served(
    'List the people, with their presence and roles',
    people.listParticipants,
  ),
  'workflow-list': served(
    'List the instances that this person has a part in',
    instances.listProcessInstances,
  ),
  'workflow-status': served(
    "Get an instance's tasks, deliverables and history",
    instances.getProcessInstance,
  ),
  'workflow-forget': served(
    'Delete an ended instance and its files from this peer',
    instances.forgetProcessInstance,
  ),
  'workflow-notes': served(
    "Get an instance's issues, with their positions, arguments and decisions",
    listIssues,
  ),
  'workflow-note': served('Add an issue, position, argument or decision', addNote),

  'workflow-start': operation({
    summary: 'Start a process',
    input: startProcess.input.extend({ files: filesInput }),
    async run(input, context: Context<never>) {
      const { name, inputs } = definitions.definedNamed(context.workflow, input.process).definition
      const uploads = uploadsOf(input.files, inputs, name)
      const started = await context.workflow.fileStore.withUploads(uploads, files =>
        call(context, startProcess, { ...input, files }),
      )
      return viewOf(context, started)
    },
  }),

  'workflow-cancel': operation({
    summary: 'Cancel an instance that was started here',
    input: terminateProcessInstance.input,
    run: async (input, context: Context<never>) =>
      viewOf(context, await call(context, terminateProcessInstance, input)),
  }),

  'workflow-finalize': operation({
    summary: 'Make the answers in an instance final, without waiting for holders who are away',
    input: finalizeProcessInstance.input,
    run: async (input, context: Context<never>) =>
      viewOf(context, await call(context, finalizeProcessInstance, input)),
  }),

  'workflow-file': operation({
    summary: 'Get one version of a deliverable',
    input: oneVersion,
    async run(input, { workflow }: Context<never>) {
      const run = instanceNamed(workflow.records, input.instance)
      const version = versionNamed(run, input.deliverable, input.version)
      requireFile(workflow, run, version)
      const bytes = await workflow.fileStore.read(run.instance, version.hash)
      return { ...versionView(workflow, run, version), base64: bytes.toString('base64') }
    },
  }),
}
