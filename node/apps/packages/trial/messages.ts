// What passes between the service and its thread.
import type { SearchExample, Source } from '../../../../agents/apps/packages/formats/example.ts'
import type { TrialHit } from '../../../../agents/apps/packages/sdk/trial.ts'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import type { Declarations } from './declarations.ts'

export interface Linked extends PackageVersion {
  filesHash: string
  /** The path of its tarball, or else its files by their paths. */
  source: string | Record<string, string>
  /** In a source tree: the first of these files that exists is the only module to try. */
  main?: string[]
  /** Of a source tree's module. Those of a package come from the index. */
  declarations?: Declarations
  /** By the name that is imported: a place in the plan, or why there is none. */
  dependencies: [name: string, target: number | string][]
}

/** A package, and then all that it depends on. */
export type Plan = [Linked, ...Linked[]]

/** An example, as a sandbox has evaluated it. */
export interface Reading extends Source {
  /** Of the result, and then of each argument. */
  kinds: string[]
  /** The result, as agents/apps/packages/trial/results.ts spells it. */
  expected: string
}

export interface Examination<Each = SearchExample> {
  kind: 'examples'
  examples: Each[]
  export: string | undefined
  /** Beside the plain call: other orders, options, `new` and conversions of the result. */
  inAnyForm?: boolean
}

export interface Probe {
  /** A function of the module's namespace and the operands, as source text. */
  expression: string
  /** Each is an encoded list, with a value for each example. */
  operands: Encoded[]
  ticks: number
  /** Names the function. One that was stopped is not called again in the same batch. */
  group: string
}

export interface Probing {
  kind: 'probes'
  /** A place among the package's modules. */
  module: number
  probes: Probe[]
  /** Of one probe's results. */
  maxChars: number
}

export interface Sighting {
  /** An encoded list, as the package's sandbox wrote it. Empty if the results are no data. */
  results: Encoded
  methods?: string[] | undefined
  isFunction?: boolean | undefined
  isAsync: boolean
}

export type Observation = Sighting | 'failed' | 'stopped'

export interface Offer {
  /** A place among the package's modules. */
  module: number
  /** What follows the package's name in the import. */
  subpath: string
  export: string
  keys: string[]
  /** The same function's other names. */
  aliases: string[]
  arity: number
  /** False for a class. */
  isCallable: boolean
  /** Of its instances. */
  methods: string[]
  /** The start of what the package says of it. */
  summary: string
}

export interface OptionNote {
  name: string
  /** As its declaration spells it, or empty. */
  type: string
  summary: string
}

/** What a package offers to a composition. */
export interface Catalogue {
  offers: Offer[]
  options: OptionNote[]
}

export type Work<Each = SearchExample> = Examination<Each> | Probing | { kind: 'catalogue' }

export interface ImageFile {
  sizeBytes: number
  changedAt: number
}

export interface PackageTask {
  plan: Plan
  work: Work<Reading>
  /** The file of the loaded package, to read or else to write. */
  image:
    | { file: string; sound: ImageFile | undefined }
    | { file: string | undefined; declarations: Declarations }
}

export type Task = PackageTask | { example: Source }

export interface Verdict {
  hits: TrialHit[]
  observations?: Observation[]
  catalogue?: Catalogue
  /** Why the package, or a part of it, was not tried. */
  reason?: string
  /** Set if the package did not load. A `passing` failure may not happen again. */
  failure?: 'lasting' | 'passing'
  /** The CPU time of trying examples in every form. */
  costMs?: number
  /** As it was written or read. */
  image?: ImageFile
  /** Then nothing was tried. */
  isImageDamaged?: boolean
  reading?: Reading
}
