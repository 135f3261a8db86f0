// What the warehouse agents and their users say to each other.
import type { SearchExample } from './example.ts'
import type { TrialShare } from './shares.ts'

export const searchLimits = {
  /** The default and the most for a search by words alone, whose tail is of little use. */
  ranked: 10,
  mostRanked: 200,
  /** A peer may be asked for more, to make up for names that are reserved. */
  namesPerPeer: 400,
  /** Any other search shows all that fits, up to here. `more` tells of the rest. */
  results: 10_000,
  /** Of a pattern, a predicate or an export's name. A longer one is refused. */
  questionChars: 8192,
  /** A larger `--agents` counts as this. */
  agents: 32,
  /** At once from one peer. Further ones are refused. */
  searches: 100,
  wordsTimeoutMs: 30_000,
  timeoutMs: 600_000,
  /** A longer `--timeout` counts as this. */
  longestTimeoutMs: 3_600_000,
  /** One agent waits for packages that are being indexed for half of its time, up to this. */
  indexWaitMs: 60_000,
  /** A peer names this many that are not indexed. With more, it counts as missed. */
  unindexed: 500,
} as const

export interface Pattern {
  source: string
  flags: string
}

/** A package must satisfy every part that is given. */
export interface Question {
  words?: string | undefined
  /** For words alone: only packages with these names. */
  names?: string[] | undefined
  where?: string | undefined
  grep?: Pattern | undefined
  examples?: SearchExample[] | undefined
  export?: string | undefined
}

/** `index` is the wait for functions that words are to find. */
export type Stage = 'index' | 'where' | 'grep' | 'trial'

/** The work that a question needs at each peer beyond its index, the cheapest first. */
export function stagesOf({ where, grep, examples, export: name }: Question): Stage[] {
  const stages: Stage[] = []
  if (where !== undefined) stages.push('where')
  if (grep !== undefined) stages.push('grep')
  if (examples?.length || name !== undefined) stages.push('trial')
  return stages
}

/** The body of a function of `pkg`. The line break ends a comment that the predicate may end in. */
export function predicateBody(predicate: string): string {
  return `'use strict'; return (${predicate.trim().replace(/;$/, '')}\n)`
}

export interface SourceLine {
  file: string
  line: number
  /** A long line is cut to the part around the match. */
  text: string
}

export interface Usage {
  export: string
  importLine: string
  call: string
  /** Of an instance, if the export is called with `new`. */
  method?: string
  /** With examples: the lower, the more plausibly it does the job. */
  doubt?: number
}

/** A function or other export that fits the words. */
export interface FoundExport {
  export: string
  /** Of the instances of the class that is exported. */
  method?: string
  /** As it is called after `importLine`. */
  signature?: string
  summary?: string
  importLine: string
  file: string
  line: number
}

/** One version of a package that a peer holds; with `export`, one of its exports. */
export interface Match extends Partial<Usage> {
  name: string
  version: string
  description: string
  /** For the words, and 0 without any. Scores from different peers compare. */
  score: number
  filesHash: string
  addedBy: string
  addedAt: number
  /** No installer gets it. */
  searchOnly?: true | undefined
  /** For words alone: its best functions. */
  exports?: FoundExport[]
  /** It is no package, but the source tree in this folder of its peer. */
  tree?: string
  /** Where an export of a source tree is defined. */
  file?: string
  line?: number
  /** The first lines that fit the pattern, and how many there are; for words, a tree's comments. */
  lines?: SourceLine[]
  lineCount?: number
}

/** A package that one stage could not decide on. */
export interface Undecided {
  name: string
  version: string
  reason: string
}

/** One set of files that goes by a name and version. */
export interface Holding {
  version: string
  filesHash: string
  peers: string[]
  addedBy: string[]
}

export interface SearchResult extends Omit<Match, 'addedBy' | 'addedAt'>, Holding {
  /** Older versions that fit too. */
  otherVersions: Holding[]
  /** Other files under the same name and version. Absent if there are none. */
  conflicts?: Holding[]
}

export interface Missed {
  peer: string
  reason: string
}

/** What a peer that was missed held when it was last heard from. */
export interface Absent {
  name: string
  version: string
  peer: string
}

export interface SearchAnswer {
  results: SearchResult[]
  /** Every peer and package was searched, for all of the words. */
  complete: boolean
  /** Those past the limit of a question. */
  unusedWords: string[]
  /** More fits than the limit let through. */
  more: boolean
  /** Some peers were still being searched when the time ran out, and are among the missed. */
  timedOut: boolean
  visited: string[]
  missed: Missed[]
  absent: Absent[]
  /** How many package versions the last stage decided on, counted at each peer. */
  tried: number
  untried: (Undecided & { peer: string; stage: Stage })[]
  /** Packages that fit, but were added by a peer for which their name is not reserved. */
  withheld: { name: string; version: string; addedBy: string }[]
}

/** The content of a `request` to a `DLAgent`. */
export interface SearchRequest extends Question {
  /** How many names each peer gives for words alone. */
  limit?: number | undefined
  timeoutMs?: number | undefined
  agents?: number | undefined
  /** The default is all. */
  peers?: string[] | undefined
  /** By peer. One that has none tries examples on all that it holds. */
  shares?: Record<string, TrialShare> | undefined
}

/** A part of one peer's answer. A peer that is visited anew may repeat some. */
export interface Found {
  matches: Match[]
  /** `tried` counts from the start of the stage. */
  work?: { stage: Stage; tried: number; untried: Undecided[] } | undefined
}

export type Journey =
  { kind: 'sent'; agent: string; itinerary: string[] } | ({ kind: 'missed' } & Missed)

/** The contents of the `inform`s that answer a request. The last one is `done`. */
export type SearchNews =
  | Journey
  | ({ kind: 'found'; peer: string; withheld: SearchAnswer['withheld'] } & Found)
  | { kind: 'visited'; peer: string }
  | { kind: 'timed-out' }
  | { kind: 'done' }

/** What the API tells while a search is under way. */
export type SearchProgress =
  | Journey
  | { kind: 'found'; peer: string; matches: Match[] }
  | { kind: 'working'; peer: string; stage: Stage; done: number }
  /** With `more`, the peer has more than the limit let through. */
  | { kind: 'visited'; peer: string; matches: number; more: boolean }
