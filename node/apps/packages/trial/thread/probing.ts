// Makes a batch of a composition search's calls in one module.

import type { Snapshot } from 'quickjs-wasi'
import { z } from 'zod'
import { Preempted } from '../../../../platform/threads/cpu-limit.ts'
import { CpuStopwatch } from '../../../../platform/threads/cpu-time.ts'
import { trialLimits } from '../limits.ts'
import type { Observation, Probe, Probing } from '../messages.ts'
import type { LoadedPackage } from './image.ts'
import { GuestError, type Machine, MachineCrash } from './machine.ts'
import type { ModuleTree } from './module-tree.ts'
import { machineFor } from './spare-machine.ts'

/** As in agents/apps/packages/trial/probe.ts. */
const pending = '?'
/** A guard starts a thread, so one serves for as many calls as begin within this time. */
const guardedMs = 50
/** Escapes and tags make a text longer than the guest reckons. */
const encodingFactor = 4

export const methodsSchema = z.array(z.string().regex(/^[a-z]\w{0,60}$/i)).max(80)

const headSchema = z.object({
  methods: methodsSchema.optional(),
  isFunction: z.boolean().optional(),
})

export async function probeAll(
  { images }: LoadedPackage,
  { module, probes, maxChars }: Probing,
  tree: ModuleTree,
  blank: Snapshot,
): Promise<Observation[]> {
  const image = images[module]
  if (!image) return []
  const stopwatch = new CpuStopwatch()
  const observations: Observation[] = []
  const stopped = new Set<string>()

  function probeSome(machine: Machine): void {
    const end = performance.now() + guardedMs
    for (const probe of probes.slice(observations.length)) {
      if (stopped.has(probe.group)) observations.push('failed')
      else if (note(observe(machine, probe, maxChars)) === 'stopped') return
      if (performance.now() > end) return
    }
  }

  function note(observation: Observation): Observation {
    const probe = probes[observations.length]
    if (probe && observation === 'stopped') stopped.add(probe.group)
    observations.push(observation)
    return observation
  }

  let machine = await machineFor(image, tree, blank)
  while (observations.length < probes.length && !stopwatch.exceeds(trialLimits.packageMs)) {
    if (!machine.isSound) machine = await machineFor(image, tree, blank)
    try {
      machine.guard(guardedMs + trialLimits.call.timeoutMs, () => probeSome(machine))
    } catch (error) {
      if (error instanceof Preempted) continue
      if (!(error instanceof MachineCrash)) throw error
      note('stopped')
    }
  }
  return observations
}

function observe(machine: Machine, probe: Probe, maxChars: number): Observation {
  const { expression, operands, ticks } = probe
  machine.rewind()
  machine.begin(ticks, 1)
  let answer = ''
  let isAsync = false
  try {
    answer = machine.evaluate(
      `__trial.probe(${expression}, ${JSON.stringify(operands)}, ${maxChars})`,
    )
    isAsync = answer === pending
    if (isAsync) {
      machine.settle()
      answer = machine.evaluate('__trial.probed()')
    }
  } catch (error) {
    if (!(error instanceof GuestError)) throw error
    answer = ''
  }
  const { ticksLeft, diverged, lacking, drewRandom } = machine.conduct
  if (ticksLeft < 0) return 'stopped'
  if (diverged || lacking || drewRandom || answer.length > maxChars * encodingFactor)
    return 'failed'
  return sightingIn(answer, isAsync)
}

/** A package may have tampered with the answer. */
function sightingIn(answer: string, isAsync: boolean): Observation {
  const end = answer.indexOf('\n')
  if (end < 0) return 'failed'
  try {
    const head = end > 0 ? headSchema.parse(JSON.parse(answer.slice(0, end))) : {}
    return { ...head, results: answer.slice(end + 1), isAsync }
  } catch {
    return 'failed'
  }
}
