import type { AppHost } from '../../../app-host.ts'
import type { Catalogue } from '../../catalogue/catalogue.ts'
import type { Exchange } from '../exchange.ts'
import type { Reservations } from '../reservations/reservations.ts'
import type { WarehouseSettings } from '../settings.ts'
import type { Warehouse } from '../warehouse.ts'

export interface UpkeepParts {
  host: AppHost
  warehouse: Warehouse
  exchange: Exchange
  catalogue: Catalogue
  reservations: Reservations
  settings(): WarehouseSettings
  /** A watch does not look in here, or the peer's own writes would keep it busy. */
  homeFolder: string
  /** Aborts when the peer stops. */
  halted: AbortSignal
}
