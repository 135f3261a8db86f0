import { type Invocation, operationOn } from '../../doors/api/operation.ts'
import type { AppHost } from '../app-host.ts'
import type { Catalogue } from './catalogue/catalogue.ts'
import type { TeamPackages } from './catalogue/open.ts'
import type { CatalogueSync } from './catalogue/sync.ts'
import type { WarehouseFor } from './catalogue/visible.ts'
import type { Library } from './directory/library.ts'
import type { DirectoryNews } from './directory/news.ts'
import type { LockedVersions } from './lockfile/locked-versions.ts'
import type { InstalledPackages } from './originals/installed.ts'
import type { SearchableFor, SearchableParts } from './searchable.ts'
import type { PackagesSettings } from './settings.ts'
import type { Sandboxes } from './trial/sandboxes.ts'
import type { Upstream } from './upstream/upstream.ts'
import type { Exchange } from './warehouse/exchange.ts'
import type { Upkeep } from './warehouse/upkeep/upkeep.ts'
import type { Warehouse } from './warehouse/warehouse.ts'

/** What this application's operations work on, and what mining builds on. */
export interface PackagesParts extends SearchableParts {
  host: AppHost<PackagesSettings>
  warehouse: Warehouse
  /** The warehouse as a caller of some level may see it. */
  warehouseFor: WarehouseFor
  /** The same with the source trees, which only a search may see. */
  searchableFor: SearchableFor
  catalogue: Catalogue
  sync: CatalogueSync
  team: TeamPackages
  exchange: Exchange
  news: DirectoryNews
  library: Library
  sandboxes: Sandboxes
  upkeep: Upkeep
  upstream: Upstream
  installed: InstalledPackages
  lockedVersions: LockedVersions
}

export type Context<Progress> = PackagesParts & Invocation<Progress>

export const operation = operationOn<PackagesParts>()
