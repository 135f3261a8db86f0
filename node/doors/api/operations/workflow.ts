import type { InstanceView } from '../../../../agents/formats/workflow/views.ts'
import { addNote, listIssues } from '../../../services/workflow/calls/advice.ts'
import * as definitions from '../../../services/workflow/calls/definitions.ts'
import { oneVersion, versionNamed } from '../../../services/workflow/calls/deliverables.ts'
import * as instances from '../../../services/workflow/calls/instances.ts'
import * as roles from '../../../services/workflow/calls/roles.ts'
import { uploadsOf } from '../../../services/workflow/files/uploads.ts'
import { instanceNamed } from '../../../services/workflow/naming.ts'
import { instanceView } from '../../../services/workflow/views/instances.ts'
import { versionView } from '../../../services/workflow/views/parts.ts'
import { requireFile } from '../../../services/workflow/views/work-items.ts'
import { type Context, operation } from '../operation.ts'
import { call, filesInput, served } from '../workflow-calls.ts'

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
