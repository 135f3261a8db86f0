import type { SearchExample } from '../formats/example.ts'
import type { TrialShare } from '../formats/shares.ts'
import type { PackageVersion } from './warehouse.ts'

export interface TrialRequest extends TrialShare {
  /** A hit fits them all. With none, every export named `export` is a hit. */
  examples: SearchExample[]
  /** Tried in this order. The default is all that the peer holds. */
  packages?: PackageVersion[]
  /** Only exports with this path, or whose path ends in this name. */
  export?: string
  /** From the last report, to go on with the same request. */
  cursor?: string
}

export interface TrialHit extends PackageVersion {
  /** Such as `default`, `chunk` or `rgb.hex`. */
  export: string
  importLine: string
  /** The first example as an expression. With no examples, the export itself. */
  call: string
  /** In a source tree: where it is defined. */
  file?: string
  line?: number
  /** Of an instance, if the export is called with `new`. */
  method?: string
  /** With examples: the lower, the more plausibly it does the job. It compares across peers. */
  doubt?: number
}

export interface Untried extends PackageVersion {
  reason: string
}

/** What one slice of the work found. */
export interface TrialReport {
  hits: TrialHit[]
  /** How many packages were tried. */
  tried: number
  untried: Untried[]
  /** Absent when the work is done. */
  cursor?: string
}
