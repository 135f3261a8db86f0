// What passes between the service and its thread.
import type { Example } from '../../../agents/formats/example.ts'
import type { TrialHit } from '../../../agents/sdk/trial.ts'
import type { PackageVersion } from '../../../agents/sdk/warehouse.ts'

export interface Linked extends PackageVersion {
  filesHash: string
  tarball: string
  /** By the name that is imported: a place in the plan, or why there is none. */
  dependencies: [name: string, target: number | string][]
}

/** A package, and then all that it depends on. */
export type Plan = [Linked, ...Linked[]]

export interface Task {
  plan: Plan
  examples: Example[]
  export: string | undefined
  /** The file of the loaded package. The thread writes it unless it is `stored`. */
  image: { file: string; stored: boolean } | undefined
}

export interface Verdict {
  hits: TrialHit[]
  /** Why the package, or a part of it, was not tried. */
  reason?: string
  /** Set if the package did not load. A `passing` failure may not happen again. */
  failure?: 'lasting' | 'passing'
  /** The size of the image, if one was written. */
  imageBytes?: number
}
