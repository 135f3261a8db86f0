// One call of one function, and whether it gave the example's result.
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { argumentsOf, literalOf } from '../../../../../agents/formats/literal.ts'
import { GuestError, type Machine } from './machine.ts'

/** An example as source text. */
export interface Question {
  args: string
  expected: string
}

export type Answer = 'wrong' | 'returned' | 'resolved'

/** As in agents/apps/packages/trial/main.ts. */
const pending = '?'

export function questionOf(example: Example): Question {
  return { args: argumentsOf(example.args), expected: literalOf(example.result, { sorted: true }) }
}

export function call(machine: Machine, keys: string[], { args, expected }: Question): Answer {
  let first: string
  try {
    first = machine.evaluate(`__trial.call(${JSON.stringify(keys)}, [${args}], ${expected.length})`)
    if (first !== pending && first !== expected) return 'wrong'
    // What it has left to do must not fail either, or Node would exit.
    machine.settle()
    if (machine.evaluate('__trial.outcome()') !== expected) return 'wrong'
  } catch (error) {
    if (error instanceof GuestError) return 'wrong'
    throw error
  }
  const { ticksLeft, diverged, lacking, unhandledRejections } = machine.conduct
  if (ticksLeft < 0 || diverged || lacking || unhandledRejections > 0) return 'wrong'
  return first === pending ? 'resolved' : 'returned'
}
