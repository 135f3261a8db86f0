// What the warehouse agents and their users say to each other.

export const mostResults = 200

export interface Query {
  words: string
  /** Counts names, not versions. */
  limit: number
}

/** One version of a package that a peer holds. Scores from different peers compare. */
export interface Match {
  name: string
  version: string
  description: string
  score: number
}

export interface Holding {
  version: string
  peers: string[]
}

/** A package with its newest matching version. */
export interface SearchResult extends Match, Holding {
  otherVersions: Holding[]
}

export interface Missed {
  peer: string
  reason: string
}

export interface SearchAnswer {
  results: SearchResult[]
  visited: string[]
  missed: Missed[]
}

/** The content of a `request` to a `DLAgent`. */
export interface SearchRequest extends Query {
  timeoutMs: number
}

export type SearchProgress =
  | { kind: 'sent'; agent: string; itinerary: string[] }
  | { kind: 'visited'; peer: string; matches: number }
  | ({ kind: 'missed' } & Missed)

/** The contents of the `inform`s that answer a request. The last one is `done`. */
export type SearchNews = SearchProgress | ({ kind: 'done' } & SearchAnswer)
