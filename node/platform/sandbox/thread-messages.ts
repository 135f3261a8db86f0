// What passes between the peer's main thread and a sandbox thread, which has one job at a time.
import type { Encoded, TurnInput, TurnOutcome } from '../../../agents/formats/turn.ts'
import type { turnLimits } from '../../limits.ts'
import type { Code, Description } from './sandbox.ts'

export type TurnLimits = typeof turnLimits

export interface ThreadData {
  limits: TurnLimits
  sharedDeadline: SharedArrayBuffer
}

export interface Call {
  /** Never used twice by one thread, so that a late answer cannot reach a later turn. */
  id: number
  service: string
  method: string
  args: Encoded
}

/** `text` is the encoded result, or the refusal's `ErrorRecord` as JSON. */
export interface Answer {
  id: number
  ok: boolean
  text: string
}

export type Job =
  /** Without `code`, a thread that has no warm instance says `cold`, and the job is sent again. */
  | { kind: 'turn'; codeKey: string; input: TurnInput; stopsClock?: boolean; code?: Code }
  | { kind: 'describe'; code: Code; exportName: string }

export type Result = TurnOutcome | Description

export interface Sandboxing {
  request: Job
  /** `cpuMs` is what the job is charged. */
  result: { result: Result; cpuMs: number } | 'cold'
  toWorker: Answer
  /** A log line is sent at once, since the thread may be ended before the turn is. */
  fromWorker: { call: Call } | { line: string }
}
