import type { Reservations } from '../reservations/reservations.ts'
import { Cache } from './cache.ts'
import { type ExportReport, type ExportRequest, exportPackages } from './exporting.ts'
import type { UpkeepParts } from './parts.ts'
import { Pins } from './pins.ts'
import type { Register } from './register.ts'
import { Watches } from './watches.ts'

/** The work that keeps a warehouse in order. */
export interface Upkeep {
  reservations: Reservations
  cache: Cache
  pins: Pins
  watches: Watches
  exportPackages(request: ExportRequest): Promise<ExportReport>
  settingsChanged(): void
}

export function openUpkeep(parts: UpkeepParts, register: Register): Upkeep {
  const { reservations } = parts
  const cache = new Cache(parts, register)
  return {
    reservations,
    cache,
    pins: new Pins(parts, register),
    watches: new Watches(parts),
    exportPackages: request => exportPackages(parts, request),
    settingsChanged(): void {
      cache.trimSoon()
      reservations.signOwn()
    },
  }
}
