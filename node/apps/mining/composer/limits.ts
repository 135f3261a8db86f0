import { KiB, MiB, second } from '../../../limits.ts'

export const composerLimits = {
  /** Of packages' functions, in one program. A longer program is not found. */
  calls: 4,
  /** With the language's own. One step that is made on two arguments counts once. */
  steps: 6,
  /** Of a program that comes from elsewhere. */
  programSteps: 32,
  /** A program's arguments. More are refused. */
  inputs: 8,

  /**
   * A search gives up after this many calls, each of which is made for every example. It ends with
   * the closest attempt.
   */
  probes: { quick: 6000, full: 60_000 },
  /** Or after this much time at work, not counting the loading of packages. */
  searchMs: { quick: 30 * second, full: 120 * second },
  /** Of all the values that one search has seen. */
  keptChars: 16 * MiB,
  /**
   * Of one step's results for all examples: this, or four times the examples if that is more. A
   * step with more is not used.
   */
  resultChars: 4 * KiB,
  batchProbes: 250,
  batchChars: MiB,
  /** For a function that matches the request's words, and for any other. */
  ticks: { likely: 200, unlikely: 10 },
  /** A function is left out after it was stopped this often. */
  stops: 2,
  /**
   * Programs that gave the examples in the search, and then did not in a fresh sandbox. The search
   * then ends.
   */
  falseFits: 12,
  rivals: 3,

  /** More searches wait for a place. */
  searches: 8,
  searchesPerOwner: 4,
  /** A search that nobody has gone on with is forgotten. */
  idleMs: 30 * second,
  catalogues: 256,

  /** Folders in a written package's `node_modules`. With more it is not written. */
  installed: 2000,
} as const
