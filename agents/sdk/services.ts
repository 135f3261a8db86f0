import type { Files } from '../apps/host/sdk/files.ts'
import type { Knowledge } from '../apps/knowledge/sdk/knowledge.ts'
import type { Composer } from '../apps/mining/formats/composition.ts'
import type { Directory, Sifting } from '../apps/packages/sdk/search.ts'
import type { TrialRequest } from '../apps/packages/sdk/trial.ts'
import type {
  PackageInfo,
  PackageMatch,
  PackageOrigin,
  PackageVersion,
} from '../apps/packages/sdk/warehouse.ts'

/** What a job's report method receives, in a later turn. `id` is what the starting call returned. */
export type JobReport<Result> = { id: number; result: Result } | { id: number; error: string }

/**
 * The host services, by the name that `this.use` takes. Add an operator's own like this:
 *
 *     declare module 'are-agents/agent' {
 *       interface Services { sensor: { celsius(): number } }
 *     }
 */
export interface Services {
  /** The npm packages that this peer holds. */
  warehouse: {
    count(): number
    list(): PackageInfo[]
    versions(name: string): PackageInfo[]
    /** `limit` counts names. With `names`, only those are looked at. */
    search(words: string, limit?: number, names?: string[]): PackageMatch[]
    /** Every version that fits the words, best first. */
    scores(words: string): (PackageVersion & { score: number })[]
    /** In the same order, with `undefined` for what is not held. */
    describe(packages: PackageVersion[]): ((PackageInfo & PackageOrigin) | undefined)[]
    /** Starts a job that does what `are add` does, with absolute paths on this peer. */
    add(reportMethod: string, paths: string[], options?: { replace?: boolean }): number
    remove(name: string, version?: string): void
    /**
     * Starts a job that brings a package here from another peer, and returns the job's id.
     * `reportMethod` later gets a `JobReport<PackageInfo & { from: string }>`.
     */
    fetch(reportMethod: string, name: string, range?: string): number
  }
  sifting: Sifting
  directory: Directory
  /** The folders that this peer's user has shared, read-only. */
  files: Files
  /** This peer's knowledge bases. */
  knowledge: Knowledge
  /** Tries examples on this peer's packages, at the cost of the agent's owner. */
  trial: {
    /** Starts a job for one slice of the work. `reportMethod` gets a `JobReport<TrialReport>`. */
    run(reportMethod: string, request: TrialRequest): number
  }
  /** Searches for a program, made of packages, that gives some examples. */
  composer: Composer
  middleAgents: {
    /** The full names of those that run at this peer, then at connected peers that are no guests. */
    running(): string[]
  }
  /** The files that were launched with the agent, and travel with it. */
  resources: {
    list(): { path: string; sizeBytes: number }[]
    read(path: string, range?: { offset?: number; length?: number }): Uint8Array
    text(path: string): string
  }
}

/** A service as an agent sees it: every method returns a promise. */
export type Service<Name extends keyof Services> = {
  [Method in keyof Services[Name]]: Services[Name][Method] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never
}
