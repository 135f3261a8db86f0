import { StationaryAgent } from './stationary-agent.ts'

export { ActorAgent } from './actor-agent.ts'
export { CommunicationAgent } from './communication-agent.ts'
export { PersonalAgent } from './personal-agent.ts'
export { StorageAgent } from './storage-agent.ts'
export { WorkflowAgent } from './workflow-agent.ts'

/** Performance support: explains a task. */
export class SupportAgent extends StationaryAgent {}

/** M-Remap: issues, positions, arguments and decisions. */
export class RemapAgent extends StationaryAgent {}
