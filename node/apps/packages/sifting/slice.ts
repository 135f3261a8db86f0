import { z } from 'zod'
import type { Slice } from '../../../../agents/apps/packages/sdk/search.ts'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import type { Searchable } from '../searchable.ts'
import { type Component, compareText, idOf } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { siftingLimits } from './limits.ts'

export const sliceRequestSchema = z.object({
  packages: z.array(z.object({ name: z.string(), version: z.string() })).optional(),
  cursor: z
    .string()
    .regex(/^\d+ \d+ \S+$/, 'must come from the last report')
    .optional(),
})

/**
 * One slice of a walk over packages. The cursor names the last package and not a position, so that
 * packages may come and go between slices without another being skipped.
 */
export class Walk<Hit> {
  private readonly ahead: Component[]
  private readonly slice: Slice<Hit> = { hits: [], tried: 0, untried: [] }
  private endsAt: number | undefined
  private taken = 0
  private readonly seenBefore: number
  private slow: number

  constructor(
    readonly searchable: Searchable,
    { packages, cursor }: z.infer<typeof sliceRequestSchema>,
  ) {
    const [seen = 0, slow = 0, after = ''] = cursor?.split(' ') ?? []
    const wanted = packages && new Set(packages.map(idOf))
    this.seenBefore = Number(seen)
    this.slow = Number(slow)
    this.ahead = searchable
      .list()
      .filter(held => idOf(held) > after && (wanted?.has(idOf(held)) ?? true))
      .sort((one, other) => compareText(idOf(one), idOf(other)))
  }

  /** Undefined once the slice is over. Its time counts from the first call. */
  next(): Component | undefined {
    this.endsAt ??= performance.now() + siftingLimits.sliceMs
    const isOver = this.taken >= siftingLimits.packagesPerSlice || performance.now() > this.endsAt
    const component = isOver && this.taken > 0 ? undefined : this.ahead[this.taken]
    if (component) this.taken++
    const staleness = component && this.searchable.stalenessOf(component)
    if (staleness) this.undecided(component, staleness)
    return component
  }

  decided(hit: Hit | undefined): void {
    this.slice.tried++
    if (hit) this.slice.hits.push(hit)
  }

  undecided({ name, version }: PackageVersion, reason: string): void {
    this.slice.untried.push({ name, version, reason: oneLine(reason, siftingLimits.reasonChars) })
  }

  tooSlow(held: PackageVersion, reason: string): void {
    this.slow++
    this.undecided(held, reason)
  }

  /** `hopeless` is what to say if too many packages were too slow. */
  end(hopeless: string): Slice<Hit> {
    const last = this.ahead[this.taken - 1]
    if (!last || this.taken === this.ahead.length) return this.slice
    const seen = this.seenBefore + this.taken
    if (this.slow >= Math.max(siftingLimits.slowPackages, seen * siftingLimits.slowShare))
      return { ...this.slice, gaveUp: hopeless }
    return { ...this.slice, cursor: `${seen} ${this.slow} ${idOf(last)}` }
  }
}
