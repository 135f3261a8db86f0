import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { PackageWriter } from './composer/output/order.ts'
import type { Mining } from './services.ts'

/** What this application's operations work on. */
export interface MiningParts {
  host: AppHost
  mining: Mining
  packageWriter: PackageWriter
}

export type Context<Progress> = MiningParts & Invocation<Progress>

export const operation = operationOn<MiningParts>()
