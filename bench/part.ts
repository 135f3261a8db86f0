import type { Lab } from '../test/end-to-end/processes.ts'
import type { Report } from './report.ts'

/** What a part of the benchmark works with. Its file exports `measure(bench)`. */
export interface Bench {
  /** The part's own. Its peers are stopped afterwards. */
  lab: Lab
  report: Report
  /** The folder of JADE's classes. */
  jade?: string
  /** A folder with Restate's baseline, `restate.mjs`, and its packages. */
  restate?: string
}

export interface Part {
  about: string
  /** It takes minutes, or needs root, so it runs only when it is named. */
  onRequest?: true
  load(): Promise<{ measure(bench: Bench): Promise<void> }>
}
