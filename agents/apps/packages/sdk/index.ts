import type { Level } from '../../../formats/message.ts'
import type { JobId } from '../../../sdk/services.ts'
import type { Directory, Sifting } from './search.ts'
import type { TrialReport, TrialRequest } from './trial.ts'
import type {
  IndexState,
  PackageInfo,
  PackageMatch,
  PackageOrigin,
  PackageVersion,
} from './warehouse.ts'

export type { GrepHit, Slice, SummaryUpdate } from './search.ts'
export type { TrialHit, TrialReport, TrialRequest, Untried } from './trial.ts'
export type {
  IndexState,
  PackageInfo,
  PackageMatch,
  PackageOrigin,
  PackageVersion,
} from './warehouse.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    /** The npm packages that this peer holds. */
    warehouse: {
      count(): number
      list(): PackageInfo[]
      versions(name: string): PackageInfo[]
      /** `limit` counts names. With `names`, only those are looked at. An agent that searches for
       * another gives that one's level, so that a guest gets no package of the team. */
      search(words: string, limit?: number, names?: string[], onBehalfOf?: Level): PackageMatch[]
      /** Every version that fits the words, best first. */
      scores(words: string): (PackageVersion & { score: number })[]
      /** `search` and `scores` do not wait for the functions of packages that have just come. */
      indexState(): IndexState
      /** Starts a job that waits for them. It reports an `IndexState`, with `waitedMs`. */
      awaitIndex(reportMethod: string, withinMs: number): JobId<IndexState & { waitedMs: number }>
      /** In the same order, with `undefined` for what is not held. */
      describe(
        packages: PackageVersion[],
      ): ((PackageInfo & PackageOrigin & { tree?: string }) | undefined)[]
      /** Starts a job that does what `are add` does, with absolute paths on this peer. */
      add(
        reportMethod: string,
        paths: string[],
        options?: { replace?: boolean },
      ): JobId<{ added: number; unchanged: number; skipped: { path: string; reason: string }[] }>
      remove(name: string, version?: string): void
      /**
       * Starts a job that brings a package here from another peer, and returns the job's id.
       * `reportMethod` later gets a `JobReport<PackageInfo & { from: string }>`.
       */
      fetch(
        reportMethod: string,
        name: string,
        range?: string,
      ): JobId<PackageInfo & { from: string }>
    }
    sifting: Sifting
    directory: Directory
    /** Tries examples on this peer's packages, at the cost of the agent's owner. */
    trial: {
      /** Starts a job for one slice of the work. `reportMethod` gets a `JobReport<TrialReport>`. */
      run(reportMethod: string, request: TrialRequest): JobId<TrialReport>
    }
  }
}
