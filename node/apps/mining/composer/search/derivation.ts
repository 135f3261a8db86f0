// How the search came by a value, and the program that says the same.
import type {
  Constant,
  Operand,
  Plain,
  Program,
  Repetition,
  Step,
} from '../../../../../agents/apps/mining/formats/program.ts'
import type { Module, Tool } from './tools.ts'
import type { Value } from './values.ts'

/** What some steps have cost, and what they account for. */
export interface Tally {
  /** About the negative logarithm of the chance that the request means these steps. */
  cost: number
  /** A bit for each of the request's terms. */
  covered: number
  /** A bit for each of the examples' arguments. */
  inputs: number
  calls: number
  steps: number
}

export interface Derivation extends Tally {
  value: Value
  /** A number is a place among the examples' arguments. */
  origin: Call | number
  /** Of an object or function: the module in whose sandbox alone it can be had whole. */
  home?: Module | undefined
  /** Other calls that give the same value. */
  alternatives: Call[]
}

export type PlainArgument = Derivation | { constant: Constant }
export type Argument = PlainArgument | { options: [string, PlainArgument][] }

export interface Call {
  tool: Tool
  args: Argument[]
  over?: { at: number; as: Repetition } | undefined
  isAsync?: boolean
}

export function programOf(call: Call, inputs: number): Program {
  const steps = stepsOf(call, ({ origin }) => (typeof origin === 'number' ? origin : undefined))
  return { format: 1, inputs, steps }
}

/** `inputFor` says which values are given, and so need no steps. */
export function stepsOf(last: Call, inputFor: (given: Derivation) => number | undefined): Step[] {
  const steps: Step[] = []

  function plainOf(argument: PlainArgument): Plain {
    if ('constant' in argument) return argument
    const input = inputFor(argument)
    return input === undefined ? { step: add(argument.origin as Call) } : { input }
  }

  function operandOf(argument: Argument): Operand {
    if (!('options' in argument)) return plainOf(argument)
    return { options: argument.options.map(([name, value]) => [name, plainOf(value)]) }
  }

  function add({ tool: { callee, method }, args, over, isAsync }: Call): number {
    const operands = args.map(operandOf)
    const manner = { ...(over && { over }), ...(isAsync && { isAsync }) }
    if (method === undefined) return steps.push({ callee, operands, ...manner }) - 1
    // Options are for the constructor, and all else for the method.
    const instance = steps.push({ callee, operands: operands.filter(it => 'options' in it) }) - 1
    steps.push({
      callee: { kind: 'method', name: method },
      operands: [{ step: instance }, ...operands.filter(it => !('options' in it))],
      ...manner,
      ...(over && { over: { ...over, at: over.at + 1 } }),
    })
    return instance + 1
  }

  add(last)
  return steps
}

/** The values that a call is made on. */
export function derivationsIn({ args }: Call): Derivation[] {
  return args
    .flatMap(argument => ('options' in argument ? argument.options.map(([, it]) => it) : argument))
    .filter(argument => 'origin' in argument)
}

/** The last call, and all that lead to it. */
export function callsIn(origin: Call | number): Call[] {
  if (typeof origin === 'number') return []
  return [origin, ...derivationsIn(origin).flatMap(given => callsIn(given.origin))]
}
