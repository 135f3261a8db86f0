// These are functions, since every name that `RootAgent` does not document belongs to its subclasses.
import { turnOf } from './turn-link.ts'

/**
 * Calls `method` every `intervalMs`, across moves, restarts and failed turns. Times that were missed
 * are not made up for. A method has one such timer, so a second call replaces the first. Returns
 * the id that `this.cancel` takes.
 */
export function every<Method extends string>(
  agent: NoInfer<Record<Method, () => unknown>>,
  intervalMs: number,
  method: Method,
): number {
  return turnOf(agent, 'every').every(intervalMs, method)
}

/** Ends the agent with this error when the turn ends. Unlike a throw, it keeps what the turn did. */
export function fail(agent: object, error: unknown): void {
  turnOf(agent, 'fail').failWith(error)
}
