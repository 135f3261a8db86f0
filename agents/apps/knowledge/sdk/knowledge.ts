import type { Level } from '../../../formats/message.ts'
import type { JobId } from '../../../sdk/services.ts'

/** A DQL query. Its texts are Turtle, and all but `premises` may hold `?variables`. */
export interface KnowledgeQuery {
  /** Triple patterns that must all hold. */
  pattern: string
  /** Groups of patterns that add to an answer where they hold. */
  optional?: string[]
  /** A base, several taken together, or a `?variable` for each on its own. The default is all. */
  kb?: string | string[]
  /** Each answer binds these to an IRI or a literal. */
  mustBind?: string[]
  /** An answer leaves these out where it has no IRI or literal for them. */
  mayBind?: string[]
  /** Triples that are taken as true for this query only. */
  premises?: string
  /** IRIs by prefix. They win over those that the bases' files declared. */
  prefixes?: Record<string, string>
  /** The most answers in one bundle. */
  bundleSize?: number
}

/** Asks for the bundle after the one that gave `handle`. A `bundleSize` of 0 ends the query. */
export interface KnowledgeContinuation {
  handle: string
  bundleSize?: number
}

export interface AnswerBundle {
  /** Terms in N-Triples form, by variable. There may be none while the search goes on. */
  answers: Record<string, string>[]
  variables: string[]
  /** The bases that are being asked. */
  kb: string[]
  pattern: string
  /** In the first bundle: IRIs by prefix, for showing terms briefly. */
  prefixes?: Record<string, string>
  /** `none`: there are no more answers. `end`: no more will be given, for the `reason`. */
  continuation: { handle: string } | 'none' | 'end'
  reason?: string
}

export interface KnowledgeBaseInfo {
  name: string
  /** Those that were stated. What they entail is not counted. */
  triples: number
  /** The lowest level that may query it. */
  level: Level
  /** As its files declared them, so one prefix may come with several IRIs. */
  prefixes: { prefix: string; iri: string }[]
  sizeBytes: number
  loadedAt: number
}

export interface KnowledgeLoad {
  /** Absolute paths on this peer. */
  files?: string[]
  text?: string
  /** Drops what the base held before. */
  replace?: boolean
  level?: Level
  /** What relative IRIs are resolved against. The default is each file's own URL. */
  baseIri?: string
}

/** What a query agent is to reply. */
export type QueryOutcome =
  | { performative: 'inform'; content: AnswerBundle }
  | { performative: 'not-understood' | 'refuse' | 'failure'; content: { reason: string } }

export interface Knowledge {
  /** Those that the agent's level may query. */
  bases(): KnowledgeBaseInfo[]
  query(request: KnowledgeQuery | KnowledgeContinuation): AnswerBundle
  /** A query at the level and the cost of a message's sender. */
  answerFor(
    asker: { sender: string; owner: string; level: Level; loweredBy?: string | undefined },
    request: unknown,
  ): QueryOutcome
  /** Starts a job. */
  load(
    reportMethod: string,
    kb: string,
    load: KnowledgeLoad,
  ): JobId<{ kb: string; triples: number; added: number; notReasonedWith?: string[] }>
  remove(kb: string): void
}
