import type {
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
  close(): Promise<void>
}
