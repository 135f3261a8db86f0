import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'

/** What this application's operations work on. */
export interface MiddleParts {
  host: AppHost
}

export type Context<Progress> = MiddleParts & Invocation<Progress>

export const operation = operationOn<MiddleParts>()
