import type { StepInput } from '../../../agents/formats/journey.ts'
import type {
  Encoded,
  ServiceCall,
  TurnError,
  TurnInput,
  TurnOutcome,
} from '../../../agents/formats/turn.ts'
import type { Edition } from '../../../crypto/launch.ts'

export interface Code {
  /** CommonJS that requires nothing but `are-agents/agent`. */
  source: string
  sourceMap?: string
}

export interface Turn {
  /** Turns with the same key may share a warm instance, so it names the owner and the bundle. */
  codeKey: string
  /** Called only when no warm instance holds the code. */
  loadCode(): Code
  input: TurnInput
  callService: ServiceCall
  /** For simulated time: the agent's `Date` stands still at `input.now`. */
  stopsClock?: boolean
  /** Told, before the outcome, how much CPU time the turn has used. */
  onTime?(cpuMs: number): void
}

export type Description =
  { ok: true; className: string; editions: Edition[] } | { ok: false; error: TurnError }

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

export interface StepStart {
  /** Steps of different owners share no thread, since a runaway can end its thread. */
  owner: string
  codeKey: string
  loadCode(): Code
  input: StepInput
}

/**
 * What a step did until it had to wait. `value` is set once it has returned, and an error's frames
 * are the bundle's. It `isLost` if it was ended through no fault of its own.
 */
export type Slice = (
  | { ok: true; calls: Call[]; value?: Encoded }
  | { ok: false; error: TurnError; isLost?: true }
) & { logs: string[] }

/** A step between its slices holds memory, but no thread. */
export interface OpenStep {
  /** The first call begins it. `now` stops its clock at that time. Never rejects. */
  advance(answers: Answer[], options: { now?: number; onTime(cpuMs: number): void }): Promise<Slice>
  close(): void
}

export interface Sandbox {
  /** How many turns are worth starting at once. */
  readonly capacity: number
  /**
   * Whatever the agent does ends in an outcome, with its shape and sizes checked. This rejects
   * only if the sandbox was closed meanwhile.
   */
  run(turn: Turn): Promise<TurnOutcome>
  /**
   * Loads the code under a turn's limits and names the agent class that it exports, so that a
   * broken bundle is refused before its launch. `className` fits `stemPattern`.
   */
  describe(code: Code, exportName: string): Promise<Description>
  openStep(start: StepStart): OpenStep
  close(): Promise<void>
}
