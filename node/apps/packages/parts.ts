import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { Library } from './directory/library.ts'
import type { PackagesSettings } from './settings.ts'
import type { Sandboxes } from './trial/sandboxes.ts'
import type { Upstream } from './upstream/upstream.ts'
import type { Exchange } from './warehouse/exchange.ts'
import type { Upkeep } from './warehouse/upkeep/upkeep.ts'
import type { Warehouse } from './warehouse/warehouse.ts'

/** What this application's operations work on, and what mining builds on. */
export interface PackagesParts {
  host: AppHost<PackagesSettings>
  warehouse: Warehouse
  exchange: Exchange
  library: Library
  sandboxes: Sandboxes
  upkeep: Upkeep
  upstream: Upstream
}

export type Context<Progress> = PackagesParts & Invocation<Progress>

export const operation = operationOn<PackagesParts>()
