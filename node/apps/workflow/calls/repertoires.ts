import { addNote, explainTask, listIssues } from './advice.ts'
import { defineProcess, deleteProcessDefinition, listProcessDefinitions } from './definitions.ts'
import { listVersions } from './deliverables.ts'
import {
  finalizeProcessInstance,
  forgetProcessInstance,
  getProcessInstance,
  listProcessInstances,
  startProcess,
  terminateProcessInstance,
} from './instances.ts'
import { assignStandIn, listParticipants } from './people.ts'
import { getProfile, setProfile, setTool } from './profile.ts'
import { assignRole } from './roles.ts'
import {
  addTask,
  approveWorkItem,
  completeWorkItem,
  listWorkItems,
  planWorkItem,
  rejectWorkItem,
} from './work.ts'

/** What each stationary agent answers. The keys are the `call` of a request. */
export const repertoires = {
  WorkflowAgent: {
    ...{ defineProcess, listProcessDefinitions, deleteProcessDefinition },
    ...{ startProcess, finalizeProcessInstance, terminateProcessInstance, forgetProcessInstance },
    ...{ listProcessInstances, getProcessInstance, listWorkItems },
    ...{ assignRole, assignStandIn },
  },
  CommunicationAgent: { listParticipants },
  StorageAgent: { listVersions },
  SupportAgent: { explainTask },
  RemapAgent: { listIssues, addNote },
  PersonalAgent: {
    ...{ listWorkItems, completeWorkItem, approveWorkItem, rejectWorkItem },
    ...{ addTask, planWorkItem, getProfile, setProfile, setTool },
  },
}
