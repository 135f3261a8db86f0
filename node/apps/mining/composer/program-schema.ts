// Programs come from other peers, and become code. Whatever passes here is safe to compile.
import semver from 'semver'
import { z } from 'zod'
import { compositionLimits } from '../../../../agents/apps/mining/formats/composition.ts'
import {
  componentsOf,
  type Plain,
  type Program,
  type Step,
} from '../../../../agents/apps/mining/formats/program.ts'
import { isPackageName } from '../../packages/warehouse/manifest.ts'
import { basics } from './code/basics.ts'
import { composerLimits } from './limits.ts'

const mostOperands = 8
const label = z.string().max(214)
const place = z.int().min(0)
const text = z.string().max(compositionLimits.requestChars)

export const packageVersion = {
  name: label.refine(isPackageName, 'must be the name of a package'),
  version: label.refine(version => semver.valid(version) === version, 'must be a version'),
}

const plain = z.union([
  z.strictObject({ input: place }),
  z.strictObject({ step: place }),
  z.strictObject({
    constant: z.union([text, z.number(), z.literal(Infinity), z.boolean(), z.array(text).max(32)]),
  }),
])

const optionName = label.refine(name => name !== '__proto__')
const options = z.strictObject({ options: z.array(z.tuple([optionName, plain])).max(mostOperands) })

const callee = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('export'),
    ...packageVersion,
    export: z.string().max(1000),
    subpath: label.regex(/^(?:[\w@-][\w@.-]*(?:\/[\w@-][\w@.-]*)*)?$/),
    keys: z.array(memberName()).min(1).max(4),
    isClass: z.boolean().exactOptional(),
  }),
  z.object({ kind: z.literal('method'), name: memberName().exactOptional() }),
  z.object({ kind: z.literal('property'), name: memberName() }),
  z.object({
    kind: z.literal('basic'),
    name: label.refine(name => basics.has(name), 'is a step that this release does not know'),
  }),
])

const step = z.object({
  callee,
  operands: z.array(z.union([plain, options])).max(mostOperands),
  over: z.object({ at: place, as: z.enum(['map', 'filter', 'keys', 'values']) }).exactOptional(),
  isAsync: z.boolean().exactOptional(),
})

export const programSchema: z.ZodType<Program> = z
  .object({
    format: z.literal(1, 'is of a newer release'),
    inputs: z.int().min(1).max(composerLimits.inputs),
    steps: z.array(step).min(1).max(composerLimits.programSteps),
  })
  .refine(
    ({ inputs, steps }) => steps.every((each, at) => isSound(each, at, inputs)),
    'has a step with the wrong operands',
  )
  .refine(usesEachStepOnce, 'must use the result of each step once')
  .refine(usesOneVersionEach, 'uses two versions of one package')

/** Through these, a program could make code of a text. */
export function isBarredMember(name: string): boolean {
  return /^(?:constructor|prototype|__\w+__)$/.test(name)
}

function memberName(): z.ZodString {
  return label.refine(name => !isBarredMember(name), 'may not be used')
}

function plainOperandsOf({ operands }: Step): Plain[] {
  return operands.flatMap(operand =>
    'options' in operand ? operand.options.map(([, value]) => value) : operand,
  )
}

function isSound(step: Step, at: number, inputs: number): boolean {
  const { callee, operands, over, isAsync } = step
  const exists = (operand: Plain): boolean =>
    'input' in operand ? operand.input < inputs : !('step' in operand) || operand.step < at
  const isVariable = (index: number): boolean =>
    ['input', 'step'].some(field => field in (operands[index] ?? {}))
  if (!plainOperandsOf(step).every(exists)) return false
  if (over && (!isVariable(over.at) || (isAsync && over.as !== 'map'))) return false
  if (callee.kind === 'export') return true
  const needs = callee.kind === 'basic' ? basics.get(callee.name)?.needs.length : 0
  return isVariable(0) && (callee.kind === 'method' || operands.length - 1 === needs)
}

/** Or its one expression could double in length with each step. */
function usesEachStepOnce({ steps }: Program): boolean {
  const used = steps
    .flatMap(plainOperandsOf)
    .flatMap(operand => ('step' in operand ? operand.step : []))
  return used.length === steps.length - 1 && new Set(used).size === used.length
}

function usesOneVersionEach(program: Program): boolean {
  const components = componentsOf(program)
  const versions = new Map(components.map(({ name, version }) => [name, version]))
  return components.every(({ name, version }) => versions.get(name) === version)
}
