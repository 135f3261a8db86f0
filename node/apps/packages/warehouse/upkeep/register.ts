import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { type Component, idOf, keepingOf } from '../component.ts'
import type { Warehouse } from '../warehouse.ts'

/** The tarballs that are pinned or were not added here, so that upkeep need not read the whole catalog. */
export class Register {
  private readonly byVersion = new Map<string, Component[]>()

  constructor(private readonly warehouse: Warehouse) {
    for (const held of warehouse.list()) this.reread(held)
    warehouse.onChange(changed => this.reread(changed))
  }

  /** Like all here, it shows a change once that is on disk. */
  cached(): Component[] {
    return this.all().filter(component => keepingOf(component) === 'cached')
  }

  pinned(): Component[] {
    return this.all().filter(({ pins }) => pins.length > 0)
  }

  /** Those of the team that this peer keeps for others. */
  teamCopies(): Component[] {
    return this.all().filter(component => keepingOf(component) === 'team')
  }

  private all(): Component[] {
    return [...this.byVersion.values()].flat()
  }

  private reread(changed: PackageVersion): void {
    const held = this.warehouse.tarballs(changed).filter(it => !it.added || it.pins.length > 0)
    if (held.length > 0) this.byVersion.set(idOf(changed), held)
    else this.byVersion.delete(idOf(changed))
  }
}

export function sizeOf(tarballs: { sizeBytes: number }[]): number {
  return tarballs.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0)
}
