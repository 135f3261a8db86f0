// One call in a sandbox, and whether it gave the example's result.
import type { Reading } from '../messages.ts'
import { GuestError, type Machine } from './machine.ts'

/** As in agents/apps/packages/trial/results.ts. */
export const noValue = '!'
const pending = '?'

export interface Fit {
  isAsync: boolean
  conversion: string | undefined
}

/** All that the guest is told of the result. */
export function wantedIn({ kinds: [kind], expected }: Reading): string {
  return JSON.stringify({ kind, maxChars: expected.length })
}

/** `start` makes the call, and gives its first outcome. */
export function fitOf(
  machine: Machine,
  start: () => string,
  { expected }: Reading,
): Fit | undefined {
  const read = (outcome: string): { conversion: string | undefined } | undefined => {
    if (!outcome.endsWith(expected)) return undefined
    const match = /^(?:(toString|toNumber|valueOf)\n)?$/.exec(outcome.slice(0, -expected.length))
    return match ? { conversion: match[1] } : undefined
  }
  try {
    const first = start()
    const isAsync = first === pending
    if (!isAsync && !read(first)) return undefined
    // What it has left to do must not fail either, or Node would exit.
    machine.settle()
    const last = read(machine.evaluate('__trial.outcome()'))
    const { ticksLeft, diverged, lacking, unhandledRejections } = machine.conduct
    if (!last || ticksLeft < 0 || diverged || lacking || unhandledRejections > 0) return undefined
    return { ...last, isAsync }
  } catch (error) {
    if (error instanceof GuestError) return undefined
    throw error
  }
}
