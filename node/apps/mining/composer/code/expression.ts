// A program's steps as JavaScript. Text from users and packages only ever appears quoted.

import type {
  ExportCallee,
  Operand,
  Program,
  Step,
} from '../../../../../agents/apps/mining/formats/program.ts'
import { isIdentifier, literalOf, quote } from '../../../../../agents/formats/literal.ts'
import { memberOf } from '../../../packages/trial/import-line.ts'
import { basics } from './basics.ts'

/** The source text that stands for each thing that a step refers to. */
export interface Names {
  input(at: number): string
  step(at: number): string
  export(callee: ExportCallee): string
}

/** What steps use for themselves, so that no variable may hide it. */
export const namesInUse =
  'a b item key value Boolean Buffer Date JSON Math Number Object Promise Set String decodeURIComponent encodeURIComponent'.split(
    ' ',
  )

export function stepSource(step: Step, names: Names): string {
  const operands = step.operands.map(operand => operandSource(operand, names))
  const awaited = step.isAsync ? 'await ' : ''
  if (!step.over) return awaited + callSource(step, operands, names)
  const { at, as } = step.over
  const whole = operands[at]
  const callOn = (item: string): string => callSource(step, operands.with(at, item), names)
  const withEntries = (entry: string): string =>
    `Object.fromEntries(Object.entries(${whole}).map(([key, value]) => ${entry}))`
  if (as === 'keys') return withEntries(`[${callOn('key')}, value]`)
  if (as === 'values') return withEntries(`[key, ${callOn('value')}]`)
  const list = `${whole}.${as}(item => ${callOn('item')})`
  return step.isAsync ? `await Promise.all(${list})` : list
}

/** The whole program as one expression. */
export function nestedSource({ steps }: Program, outer: Omit<Names, 'step'>): string {
  const names: Names = {
    ...outer,
    step(at) {
      const step = steps[at] as Step
      return step.isAsync ? `(${stepSource(step, names)})` : stepSource(step, names)
    },
  }
  return stepSource(steps.at(-1) as Step, names)
}

function callSource({ callee }: Step, operands: string[], names: Names): string {
  const [first, ...others] = operands
  switch (callee.kind) {
    case 'export':
      return `${callee.isClass ? 'new ' : ''}${names.export(callee)}(${operands.join(', ')})`
    case 'method':
      return `${first}${callee.name === undefined ? '' : memberOf(callee.name)}(${others.join(', ')})`
    case 'property':
      return `${first}${memberOf(callee.name)}`
    case 'basic':
      return `${basics.get(callee.name)?.source}`.replace(/\$(\d)/g, (_, at) => `${operands[at]}`)
  }
}

function operandSource(operand: Operand, names: Names): string {
  if ('input' in operand) return names.input(operand.input)
  if ('step' in operand) return names.step(operand.step)
  if ('constant' in operand) return literalOf(operand.constant)
  const fields = operand.options.map(
    ([name, value]) => `${isIdentifier(name) ? name : quote(name)}: ${operandSource(value, names)}`,
  )
  return `{ ${fields.join(', ')} }`
}
