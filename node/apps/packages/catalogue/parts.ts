import type { AppHost } from '../../app-host.ts'
import type { Library } from '../directory/library.ts'
import type { DirectoryNews } from '../directory/news.ts'
import type { Exchange } from '../warehouse/exchange.ts'
import type { Reservations } from '../warehouse/reservations/reservations.ts'
import type { WarehouseSettings } from '../warehouse/settings.ts'
import type { Register } from '../warehouse/upkeep/register.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import type { Catalogue } from './catalogue.ts'
import type { FactStore } from './fact-store.ts'
import type { CatalogueSync } from './sync.ts'

/** What the work on the team's packages draws on. */
export interface CatalogueParts {
  host: AppHost
  catalogue: Catalogue
  facts: FactStore
  sync: CatalogueSync
  reservations: Reservations
  warehouse: Warehouse
  register: Register
  exchange: Exchange
  library: Library
  news: DirectoryNews
  settings(): WarehouseSettings
}
