import type { SealingKeys } from '../../../crypto/sealing.ts'
import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { Fleet } from './fleet.ts'

/** What this application's operations work on. */
export interface FleetParts {
  core: AppHost['management']
  fleet: Fleet
  sealing: SealingKeys
}

export type Context<Progress> = FleetParts & Invocation<Progress>

export const operation = operationOn<FleetParts>()
