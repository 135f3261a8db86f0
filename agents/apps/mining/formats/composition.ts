// What the `composer` service is asked, and what it reports.

import type { Example } from '../../packages/formats/example.ts'
import type { Undecided } from '../../packages/formats/search.ts'
import type { PackageVersion } from '../../packages/sdk/warehouse.ts'
import type { Program } from './program.ts'

export const compositionLimits = {
  /** A longer request is refused. */
  requestChars: 2000,
  /** The functions of a request. The rest join the last. */
  parts: 12,
  candidatesPerPart: 24,
  synonymsPerPart: 48,
  /** Different packages in one search. The worst ranked are left out. */
  packages: 64,
} as const

/** One function that the request asks for. It may take no call, or several. */
export interface Part {
  /** As the user wrote them. */
  words: string
  /** Other words for the same thing. */
  synonyms?: string[]
  /** Best first. What this peer does not hold is fetched into its cache. */
  candidates: PackageVersion[]
}

interface Paid {
  /** Another owner's key, to be charged instead. Only the peer's owner may name one. */
  payer?: string
}

export interface CompositionRequest extends Paid {
  /** The whole request, from which constants are taken. */
  text: string
  /** At least one, all with the same number of arguments. */
  examples: Example[]
  /** In the request's order. */
  parts: Part[]
  /** Packages that may serve any part, such as general libraries. Best first. */
  spares?: PackageVersion[]
  /** Programs that the user has turned down. */
  rejected?: Program[]
  /** `quick` gives up after about a tenth of the work. The default is `full`. */
  effort?: 'quick' | 'full'
  /** Gives up unless a single step fits. Longer programs are then sought as its rivals. */
  oneStep?: boolean
  /** From the last report. After a restart of the peer, the search begins again. */
  cursor?: string
}

export interface Composed {
  program: Program
  /** For people, such as `slugify(striptags(text))`. */
  expression: string
}

/** Another program that gives every example. */
export interface Rival extends Composed {
  /** All three as source text, so that `${args} => ${chosen}` is an example. */
  difference: { args: string; chosen: string; rival: string }
}

export interface Attempt extends Composed {
  /** What it gives for each example, as source text that may be cut short. */
  results: string[]
}

/** An input for the user to judge a program by. Both are source text. */
export interface SettlingInput {
  args: string
  gives: string
}

/** Words that no step answers to: either they need no call, or the program fits only by chance. */
export interface Doubts {
  /** The places in `parts` of which no word was used. */
  unmatched: number[]
  /** Of the other parts. */
  unusedWords: string[]
  /** Packages that seem to be for those words, each with why the program does without it. */
  passedOver: Undecided[]
  settlingInput?: SettlingInput | undefined
}

export interface Shortfall {
  /** The places in `parts` for which no function was found. */
  missing: number[]
  closest?: Attempt
}

export type CompositionOutcome =
  /** `program` has given every example in a fresh sandbox. */
  (Composed & Doubts & { kind: 'found'; rivals: Rival[] }) | (Shortfall & { kind: 'none' })

export interface CompositionProgress {
  /** Of the `packages` that are to be loaded. */
  loaded: number
  packages: number
  functions: number
  calls: number
  /** The best program so far that gives every example. */
  expression?: string
  /** How it would end now, once it has gone on for a while with no such program. */
  shortfall?: Shortfall
}

/** What about a second of the work came to. It has either a cursor or an outcome. */
export type CompositionReport = { progress: CompositionProgress } & (
  | { cursor: string }
  | { outcome: CompositionOutcome; untried: (PackageVersion & { reason: string })[] }
)

export interface CheckRequest extends Paid {
  program: Program
  examples: Example[]
  /** The request. With it, the code is that of the written package, and is loaded only once. */
  text?: string
}

export type CheckReport = { fits: true; expression: string } | { fits: false; reason: string }

/** Both are jobs, at the cost of the agent's owner. */
export interface Composer {
  /** Reports a `CompositionReport`. Pass its `cursor`, with the same request, to go on. */
  search(reportMethod: string, request: CompositionRequest): number
  /** Compiles a known program and runs it on the examples. Reports a `CheckReport`. */
  check(reportMethod: string, request: CheckRequest): number
}
