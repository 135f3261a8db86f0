/** The `warehouse` section of the peer's settings. */
export interface WarehouseSettings {
  cacheMiB: number
  pinnedForOthersMiB: number
  teamCopiesMiB: number
  /** By package or scope, the peers that may add it. */
  reserved: Record<string, string[]>
}
