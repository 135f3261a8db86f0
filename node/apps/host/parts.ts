import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { HostSettings } from './settings.ts'

/** What this application's operations work on. */
export interface HostParts {
  host: AppHost<HostSettings>
}

export type Context<Progress> = HostParts & Invocation<Progress>

export const operation = operationOn<HostParts>()
