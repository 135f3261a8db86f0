import type { InstanceView } from '../../../../agents/apps/workflow/formats/views.ts'
import { type Context, operation } from '../../../doors/api/operation.ts'
import { addNote, listIssues } from '../calls/advice.ts'
import * as definitions from '../calls/definitions.ts'
import { oneVersion, versionNamed } from '../calls/deliverables.ts'
import * as instances from '../calls/instances.ts'
import * as roles from '../calls/roles.ts'
import { uploadsOf } from '../files/uploads.ts'
import { instanceNamed } from '../naming.ts'
import { instanceView } from '../views/instances.ts'
import { versionView } from '../views/parts.ts'
import { requireFile } from '../views/work-items.ts'
import { call, filesInput, served } from './workflow-calls.ts'

const { startProcess, terminateProcessInstance } = instances

function viewOf({ workflow }: Context<never>, { instance }: { instance: string }): InstanceView {
  return instanceView(workflow, instanceNamed(workflow.records, instance))
}

export const workflowOperations = {
  'workflow-define': served(definitions.defineProcess),
  'workflow-definitions': served(definitions.listProcessDefinitions),
  'workflow-undefine': served(definitions.deleteProcessDefinition),
  'workflow-assign': served(roles.assignRole),
  'workflow-stand-in': served(roles.assignStandIn),
  'workflow-people': served(roles.listParticipants),
  'workflow-list': served(instances.listProcessInstances),
  'workflow-status': served(instances.getProcessInstance),
  'workflow-forget': served(instances.forgetProcessInstance),
  'workflow-notes': served(listIssues),
  'workflow-note': served(addNote),

  'workflow-start': operation({
    input: startProcess.input.extend({ files: filesInput }),
    async run(input, context: Context<never>) {
      const { name, inputs } = definitions.definitionNamed(context.workflow, input.process)
      const uploads = uploadsOf(input.files, inputs, name)
      const started = await context.workflow.vault.withUploads(uploads, files =>
        call(context, startProcess, { ...input, files }),
      )
      return viewOf(context, started)
    },
  }),

  'workflow-cancel': operation({
    input: terminateProcessInstance.input,
    run: async (input, context: Context<never>) =>
      viewOf(context, await call(context, terminateProcessInstance, input)),
  }),

  'workflow-file': operation({
    input: oneVersion,
    async run(input, { workflow }: Context<never>) {
      const run = instanceNamed(workflow.records, input.instance)
      const version = versionNamed(run, input.deliverable, input.version)
      requireFile(workflow, run, version)
      const bytes = await workflow.vault.read(run.instance, version.hash)
      return { ...versionView(workflow, run, version), base64: bytes.toString('base64') }
    },
  }),
}
