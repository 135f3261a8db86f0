// Evaluates examples in a sandbox that holds no package.
import type { Snapshot } from 'quickjs-wasi'
import { z } from 'zod'
import { exampleLimits, type Source } from '../../../../../agents/apps/packages/formats/example.ts'
import { messageOf } from '../../../../errors.ts'
import { Preempted } from '../../../../platform/threads/cpu-limit.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import { trialLimits } from '../limits.ts'
import type { Reading } from '../messages.ts'
import { noValue } from './call.ts'
import type { ModuleTree } from './module-tree.ts'
import { machineFor } from './spare-machine.ts'

const readingSchema = z.object({ kinds: z.array(z.string().max(40)), expected: z.string() })

/** A string says what is wrong with the example. */
export async function read(
  source: Source,
  tree: ModuleTree,
  blank: Snapshot,
): Promise<Reading | string> {
  const machine = await machineFor({ memoryBytes: blank.memory.length, runs: [] }, tree, blank)
  const { ticks, timeoutMs } = trialLimits.call
  const values = [source.result, ...source.args].map(text => `(${text}\n)`)
  machine.begin(ticks, 0)
  try {
    const json = machine.guard(timeoutMs, () =>
      machine.evaluate(`'use strict'; __trial.readExample([${values}], ${exampleLimits.chars})`),
    )
    const { kinds, expected } = readingSchema.parse(JSON.parse(json))
    if (machine.conduct.drewRandom) return 'has a random value'
    if (kinds[0] === 'undefined') return 'has undefined as its result, which nearly any call gives'
    if (expected === noValue) return 'has a result that is too large or cannot be compared'
    return { ...source, kinds, expected }
  } catch (error) {
    if (error instanceof Preempted) return read(source, tree, blank)
    return `cannot be evaluated (${oneLine(messageOf(error), trialLimits.reasonChars)})`
  }
}
