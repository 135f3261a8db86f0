// What a peer tells its workflow agents, and the actors that visit it.
import type { InstanceStatus } from './views.ts'

/** The outcome of a request. A `plan` is a change that has yet to be committed. */
export type Weighed = { answer: unknown; plan?: number } | { code: string; reason: string }

/** One role of a running process. */
export interface Appointment {
  instance: string
  role: string
  /** Absent if it has had none, or the last one has ended. */
  actor?: string
  /** Someone in reach has work that no actor has brought yet. */
  isCalledFor: boolean
}

/** A task that is ready, and one person who may answer it. */
export interface Visit {
  person: string
  task: string
  round: number
  isPresent: boolean
  /** That person's peer has signed for it. */
  isReached: boolean
}

export interface Worklist {
  status: InstanceStatus
  /** The role's tasks that are not complete. */
  goals: string[]
  agenda: Visit[]
}

/** Signed acts of one instance. An agent carries them, and can neither read nor change them. */
export interface Parcel {
  instance: string
  acts: unknown[]
}

export interface Bulletin extends Parcel {
  /** The ids of all the acts that its sender holds. */
  holds: string[]
}

export const dutyLimits = {
  /** How long an actor may leave someone in reach without their work, before another is sent. */
  patienceMs: 5 * 60_000,
  /** The pause after a failure. It doubles with each further one. */
  firstPauseMs: 1000,
  /** It is tried for as long as it is needed. */
  longestPauseMs: 10 * 60_000,
  actorsPerTurn: 50,
}
