// The values that a search has seen. Of all the ways to one value, only the best is followed.
import { isDeepStrictEqual } from 'node:util'
import type { Sighting } from '../../../packages/trial/messages.ts'
import { type Call, type Derivation, derivationsIn } from './derivation.ts'
import { likelyGain, type Move } from './frontier.ts'
import type { Judge } from './judge.ts'
import { spell } from './prober.ts'
import { takesEditedJson } from './serialised.ts'
import { type Value, valueSeen } from './values.ts'

export interface Discovery {
  derivation: Derivation
  /** No better way to its value is known. */
  isBest: boolean
}

const mostAlternatives = 4
/** What the results look like if they keep all that they know in private. */
const featureless = /^(?:\[\{\}(?:,\{\})*\])?$/

export class Discoveries {
  chars = 0
  private readonly best = new Map<string, Derivation>()
  /** By the values that it took and gave: the fewest arguments with which a function did so. */
  private readonly leanest = new Map<string, number>()
  private readonly numbers = new Map<Value, number>()
  private readonly examples: number

  constructor(
    inputs: Derivation[],
    private readonly judge: Judge,
  ) {
    for (const input of inputs) this.best.set(`${input.inputs} ${input.value.encoded}`, input)
    this.examples = inputs[0]?.value.results.length ?? 0
  }

  /** Undefined if no program should have that call. */
  note(move: Move, sighting: Sighting): Discovery | undefined {
    if (!isUsable(move, sighting)) return undefined
    const { start, module, gain: _, call: made, ...tally } = move
    const call = { ...made, isAsync: sighting.isAsync }
    const key = keyOf(move, sighting)
    const known = this.best.get(key)
    const value = known?.value ?? valueSeen(sighting, this.examples)
    if (!value || onlyWraps(call, value) || this.hasIdleArguments(move, value)) return undefined
    if (['record', 'list'].includes(value.sorts[0] ?? '') && takesEditedJson(call)) return undefined
    const isObject = value.isFunction || value.methods.length > 0
    const home = isObject && !call.isAsync ? module : undefined
    const derivation: Derivation = { ...tally, value, origin: call, home, alternatives: [] }

    if (!known) this.chars += key.length
    else if (value === start.main.value && !start.partner) {
      return this.judge.isAskedFor(move) ? { derivation, isBest: true } : undefined
    } else if (comesOf(call, value)) return undefined
    else if (this.judge.scoreOf(known) <= this.judge.scoreOf(derivation)) {
      if (known.alternatives.length < mostAlternatives) known.alternatives.push(call)
      return { derivation, isBest: false }
    } else if (typeof known.origin !== 'number') derivation.alternatives.push(known.origin)
    this.best.set(key, derivation)
    return { derivation, isBest: true }
  }

  /** A constant that a function ignores must not count as a word that is accounted for. */
  private hasIdleArguments({ call, start, gain }: Move, value: Value): boolean {
    if (gain < likelyGain) return false
    const count = call.args.flatMap((it): unknown => ('options' in it ? it.options : it)).length
    const key = [
      call.tool.id,
      call.over?.as,
      this.numberOf(start.main.value),
      this.numberOf(value),
    ].join()
    const fewest = Math.min(count, this.leanest.get(key) ?? count)
    this.leanest.set(key, fewest)
    return count > fewest
  }

  private numberOf(value: Value): number {
    if (!this.numbers.has(value)) this.numbers.set(value, this.numbers.size)
    return this.numbers.get(value) as number
  }
}

function isUsable({ call: { over }, gain }: Move, { isFunction, isAsync }: Sighting): boolean {
  // Libraries that curry give a function for anything.
  if (isFunction) return gain >= likelyGain && !isAsync
  return !isAsync || over === undefined || over.as === 'map'
}

/** As a split does at a separator that no example has. The next step would turn it back into text. */
function onlyWraps({ args: [given, ...others] }: Call, { sorts, results }: Value): boolean {
  if (!given || !('value' in given) || others.length === 0 || !sorts.includes('texts')) return false
  return results.every((result, at) => isDeepStrictEqual(result, [given.value.results[at]]))
}

function keyOf({ call, module, inputs }: Move, { results, methods, isFunction }: Sighting): string {
  if (!methods && !isFunction) return `${inputs} ${results}`
  if (!featureless.test(results)) return `${inputs} ${methods} ${results}`
  const { expression, given } = spell(call, module)
  return `${inputs} ${module?.plan[0].name} ${expression} ${given.map(it => it.value.encoded)}`
}

/** Then the steps since have only gone in a circle. */
function comesOf(call: Call, value: Value): boolean {
  return derivationsIn(call).some(
    earlier =>
      earlier.value === value ||
      (typeof earlier.origin !== 'number' && comesOf(earlier.origin, value)),
  )
}
