// Between the peer and a native step's process, over Node's channel.
import type { StepInput, StepOutcome } from '../../../../agents/formats/journey.ts'
import type { Caller } from '../../../kernel/turns/services.ts'
import type { Answer, Call } from '../../../platform/sandbox/sandbox.ts'
import type { BulkReads } from '../files/bulk-reads.ts'
import type { Secrets } from '../files/confinement.ts'

export interface Start {
  input: StepInput
  source: string
  /** Only where they are, so that no read leads to them. */
  secrets: Secrets
}

/** In place of an answer: the call has passed the peer's checks, and is left to the process. */
export interface Permit {
  id: number
  method: keyof BulkReads
  args: unknown[]
  caller: Caller
  folder: string
}

export type ToStep = { start: Start } | { answer: Answer } | { permit: Permit }

export type FromStep =
  | { call: Call }
  | { lines: string[] }
  | { warning: string }
  | { outcome: StepOutcome; cpuMs: number }
