import type { Snapshot } from 'quickjs-wasi'
import { messageOf } from '../../../errors.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import { trialLimits } from '../limits.ts'
import type { Verdict } from '../messages.ts'
import { exportsIn } from './exports.ts'
import type { Image } from './image.ts'
import { formatOf } from './loader.ts'
import { GuestError, Machine, Wrecked } from './machine.ts'
import { Lacking, type ModuleTree } from './module-tree.ts'

const reasonChars = 300

/** Imports a package into a sandbox of its own, or says why that failed. */
export async function load(tree: ModuleTree, blank: Snapshot): Promise<Image | Verdict> {
  let entry: string
  try {
    entry = tree.entry()
    if (formatOf(tree, entry) === 'json') return refusal('Its main module is a JSON file.')
  } catch (error) {
    return refusal(messageOf(error), error instanceof Lacking && error.isPassing)
  }
  const machine = await Machine.from(blank, tree)
  const { ticks, timeoutMs } = trialLimits.load
  machine.begin(ticks, 0)
  try {
    const { survey, state } = machine.guard(timeoutMs, () => {
      machine.import(entry, 'adopt')
      return { survey: machine.evaluate('__trial.survey()'), state: machine.snapshot() }
    })
    return { ...exportsIn(survey), state }
  } catch (error) {
    const { lacking, ticksLeft } = machine.conduct
    if (lacking) return refusal(lacking.message, lacking.isPassing)
    if (ticksLeft < 0) return refusal('It computes for too long as it loads.')
    if (error instanceof Wrecked) return refusal(`It did not load: ${error.message}.`, true)
    if (error instanceof GuestError) return refusal(`It fails as it loads: ${error.message}`)
    return refusal('Its exports cannot be listed.')
  }
}

function refusal(reason: string, isPassing = false): Verdict {
  const failure = isPassing ? 'passing' : 'lasting'
  return { hits: [], reason: oneLine(reason, reasonChars), failure }
}
