import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { Workflow } from './workflow.ts'

/** What this application's operations work on. */
export interface WorkflowParts {
  host: AppHost
  workflow: Workflow
}

export type Context<Progress> = WorkflowParts & Invocation<Progress>

export const operation = operationOn<WorkflowParts>()
