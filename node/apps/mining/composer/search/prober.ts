// Sends calls to the sandboxes, in batches.
import type { Encoded } from '../../../../../agents/formats/turn.ts'
import { groupBy } from '../../../../group-by.ts'
import { memberOf } from '../../../packages/trial/import-line.ts'
import type { Observation, Probe } from '../../../packages/trial/messages.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import { nestedSource } from '../code/expression.ts'
import { composerLimits } from '../limits.ts'
import { type Call, type Derivation, stepsOf } from './derivation.ts'
import type { Module } from './tools.ts'

export interface ModuleProbe {
  module: Module | undefined
  probe: Probe
}

const emptyPackage = { 'package.json': '{"type":"module"}', 'index.js': 'export const none = 0' }

/** A call as source text. An object of this module is made anew, and all other values are given. */
export function spell(
  call: Call,
  module: Module | undefined,
): { expression: string; given: Derivation[] } {
  const given: Derivation[] = []
  const steps = stepsOf({ ...call, isAsync: false }, each =>
    each.home && each.home === module ? undefined : given.push(each) - 1,
  )
  const body = nestedSource(
    { format: 1, inputs: given.length, steps },
    { input: at => `v${at}`, export: ({ keys }) => `m${keys.map(memberOf).join('')}` },
  )
  return { expression: `(m, ${given.map((_, at) => `v${at}`)}) => ${body}`, given }
}

/** In the probes' order. */
export async function runProbes(
  moduleProbes: ModuleProbe[],
  maxChars: number,
  { planner, perform }: Access,
): Promise<Observation[]> {
  const language = { plan: await planner.planFiles(emptyPackage, []), at: 0 }
  const observations: Observation[] = moduleProbes.map(() => 'failed')
  const placed = moduleProbes.map(({ module = language, probe }, place) => ({
    module,
    probe,
    place,
  }))
  const byModule = groupBy(placed, ({ module }) => `${module.plan[0].name} ${module.at}`)
  const batches = [...byModule.values()].flatMap(group => batchesOf(group, maxChars))
  await Promise.all(
    batches.map(async batch => {
      const { plan, at } = batch[0]?.module ?? language
      const probes = batch.map(({ probe }) => probe)
      const verdict = await perform(plan, { kind: 'probes', module: at, probes, maxChars })
      // What a batch did not get to has taken too long, or has lost its thread.
      for (const [index, { place }] of batch.entries()) {
        observations[place] = verdict.observations?.[index] ?? 'stopped'
      }
    }),
  )
  return observations
}

function batchesOf<Item extends { probe: Probe }>(items: Item[], resultChars: number): Item[][] {
  const batches: Item[][] = [[]]
  let chars = 0
  for (const item of items) {
    const isFull = batches.at(-1)?.length === composerLimits.batchProbes
    if (isFull || chars > composerLimits.batchChars) {
      batches.push([])
      chars = 0
    }
    batches.at(-1)?.push(item)
    chars += charsOf(item.probe.operands) + resultChars / 2
  }
  return batches
}

function charsOf(operands: Encoded[]): number {
  return operands.reduce((sum, { length }) => sum + length, 0)
}
