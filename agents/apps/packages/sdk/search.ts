import type { JobId } from '../../../sdk/services.ts'
import type { Found, Pattern, SearchAnswer, SourceLine, Undecided } from '../formats/search.ts'
import type { PackageVersion } from './warehouse.ts'

export interface SliceRequest {
  /** The default is all that the peer holds. */
  packages?: PackageVersion[] | undefined
  /** From the last report, to go on with the same request. */
  cursor?: string | undefined
}

/** What about a second of the work found. */
export interface Slice<Hit = PackageVersion> {
  hits: Hit[]
  /** How many packages were decided on. */
  tried: number
  untried: Undecided[]
  /** Absent when the work is done, or was given up. */
  cursor?: string
  /** Why the rest is not worth trying. */
  gaveUp?: string
}

export interface GrepHit extends PackageVersion {
  lines: SourceLine[]
  lineCount: number
}

/** Questions that take a look at every package. Both are jobs, which report a `Slice`. */
export interface Sifting {
  /** Its hits are `GrepHit`s. */
  grep(reportMethod: string, request: SliceRequest & { pattern: Pattern }): JobId<Slice<GrepHit>>
  /** `predicate` is a JavaScript expression over `pkg`, the manifest. */
  where(reportMethod: string, request: SliceRequest & { predicate: string }): JobId<Slice>
}

/** How a warehouse differs from an earlier summary of it. Agents only carry it. */
export interface SummaryUpdate {
  /** Names the summary as it is now. */
  digest: string
  parts: string
}

/** Who holds what, as far as this peer has heard. */
export interface Directory {
  /** What has changed in this peer's warehouse since the summary with that digest. */
  changes(digest: string): SummaryUpdate
  /** The peer of the caller's route that makes it a guest here, and so hides the team's packages. */
  distrusted(): string | undefined
  /** Each other member's summary here. */
  summaries(): { peer: string; digest: string; packages: number }[]
  holders(name: string): { peer: string; version: string; reachable: boolean }[]
  /** Throws if the update is malformed. */
  record(peer: string, update: SummaryUpdate): void
  /** Checks the shape of another peer's answer, and applies this peer's reservations to it. */
  screen(found: Found, peer: string): Found & Pick<SearchAnswer, 'withheld'>
}
