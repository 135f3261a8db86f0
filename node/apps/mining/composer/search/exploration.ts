// The search proper: makes the most likely calls, and goes on from each value that is new.
import { setImmediate } from 'node:timers/promises'
import { encodeAsTree } from '../../../../../agents/formats/state-codec.ts'
import type { Observation, Sighting } from '../../../packages/trial/messages.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import { composerLimits } from '../limits.ts'
import type { SearchRequest } from '../request.ts'
import type { Mention } from '../words/constants.ts'
import type { Wording } from '../words/wording.ts'
import type { Call, Derivation } from './derivation.ts'
import { Discoveries } from './discoveries.ts'
import { Frontier, likelyGain, type Move } from './frontier.ts'
import { Goal } from './goal.ts'
import { withoutIdleSteps } from './idle-steps.ts'
import { Judge } from './judge.ts'
import { Menus } from './menus.ts'
import { Pairing } from './pairing.ts'
import { type ModuleProbe, runProbes, spell } from './prober.ts'
import { Situations } from './situations.ts'
import type { Tool } from './tools.ts'
import { type Value, valueSeen } from './values.ts'

/** Small waves waste no calls, and large ones no trips to the sandboxes. */
const wave = { least: 60, most: 1500, shareOfProbes: 0.25 }
/** The peer's other work gets a turn after so many calls were prepared or looked at. */
const stride = 100
const likenessWeight = 4
const blurCost = 3
const mixedCost = 2

export class Exploration {
  readonly judge: Judge
  readonly inputs: Derivation[]
  readonly mentions: Mention[]
  /** Of one step's results. */
  readonly maxChars: number
  /** What gives every example, and has not been confirmed yet. */
  readonly fits: Derivation[] = []
  closest: { derivation: Derivation; merit: number } | undefined
  probes = 0
  private readonly goal: Goal
  private readonly frontier: Frontier
  private readonly pairing = new Pairing()
  private readonly discoveries: Discoveries
  private readonly firstLikeness: number
  /** Values that no step goes on from until a single step has given the examples. */
  private heldBack: Derivation[] | undefined

  constructor(request: SearchRequest, wording: Wording, tools: Tool[]) {
    const { examples, parts } = request
    this.goal = new Goal(examples)
    this.heldBack = request.oneStep ? [] : undefined
    this.maxChars = Math.max(composerLimits.resultChars, 4 * encodeAsTree(examples).length)
    this.inputs = (examples[0]?.args ?? []).map((_, at) => ({
      value: valueSeen(
        { results: encodeAsTree(examples.map(it => it.args[at])) },
        examples.length,
      ) as Value,
      ...{ origin: at, inputs: 1 << at, alternatives: [] },
      ...{ cost: 0, covered: 0, calls: 0, steps: 0 },
    }))
    const situations = new Situations(request, wording, this.inputs)
    this.mentions = situations.mentions
    this.judge = new Judge(wording, tools, situations.mentions, this.inputs.length)
    this.frontier = new Frontier(new Menus(tools, wording, parts.length), situations)
    this.discoveries = new Discoveries(this.inputs, this.judge)
    this.firstLikeness = Math.max(...this.inputs.map(({ value }) => this.goal.likenessOf(value)))
    for (const [at, input] of this.inputs.entries()) {
      this.frontier.open({ ...input, main: input }, at === 0 ? 0 : 0.3)
    }
  }

  /** Of the next call. Infinite if there is none. */
  get leastCost(): number {
    return this.frontier.leastCost
  }

  get keptChars(): number {
    return this.discoveries.chars
  }

  async advance(access: Access): Promise<void> {
    const room = (16 * composerLimits.batchChars) / this.maxChars
    const size = Math.min(wave.most, room, Math.max(wave.least, this.probes * wave.shareOfProbes))
    const moves: Move[] = []
    const moduleProbes: ModuleProbe[] = []
    for (let taken = 0; taken < size; taken += stride) {
      const more = this.frontier.take(Math.min(stride, size - taken))
      moves.push(...more)
      moduleProbes.push(...more.map(probeOf))
      await setImmediate()
    }
    const observations = await runProbes(moduleProbes, this.maxChars, access)
    this.probes += moves.length
    for (const [at, move] of moves.entries()) {
      const observation = observations[at] as Observation
      const isNew = typeof observation === 'object' && this.consider(move, observation)
      const lack = observation === 'stopped' ? observation : 'nothing'
      this.frontier.noteResult(move, isNew ? 'new' : lack)
      if (at % stride === stride - 1) await setImmediate()
    }
  }

  /** Says whether the value is of any use. */
  private consider(move: Move, sighting: Sighting): boolean {
    const found = this.discoveries.note(move, sighting)
    if (!found) return false
    const isFit = this.goal.isMetBy(found.derivation.value)
    if (isFit) {
      const origin = withoutIdleSteps(found.derivation.origin as Call)
      this.fits.push({ ...found.derivation, origin })
      const { heldBack = [] } = this
      this.heldBack = undefined
      for (const derivation of heldBack) this.goOnFrom(derivation)
    }
    return found.isBest && (this.goOnFrom(found.derivation) || isFit)
  }

  private goOnFrom(derivation: Derivation): boolean {
    const { goal, judge, frontier } = this
    const { value, cost, inputs } = derivation
    const isWhole = inputs === 2 ** this.inputs.length - 1
    const isBlurred = goal.isBlurredBy(value)
    if (goal.isDebris(value) || (isBlurred && isWhole)) return false
    this.heldBack?.push(derivation)
    if (this.heldBack) return true

    const likeness = goal.likenessOf(value)
    const progress = likeness - this.firstLikeness
    const promise = likenessWeight * goal.distinctness * (progress > 0 ? progress : progress / 4)
    const isMixed = value.sorts[0] === 'mixed'
    const doubt = (isBlurred ? blurCost : 0) + (isMixed ? mixedCost : 0)
    frontier.open(
      { ...derivation, main: derivation },
      cost - promise - judge.headStartOf(derivation) + doubt,
    )
    if (!isWhole) {
      for (const start of this.pairing.startsWith(derivation))
        frontier.open(start, start.cost - judge.headStartOf(start))
    }
    const merit = promise - judge.scoreOf(derivation)
    if (!derivation.home && merit > (this.closest?.merit ?? -Infinity)) {
      this.closest = { derivation, merit }
    }
    return true
  }
}

function probeOf({ call, module, gain }: Move): ModuleProbe {
  const { expression, given } = spell(call, module)
  const operands = given.map(({ value }) => value.encoded)
  const ticks = composerLimits.ticks[gain >= likelyGain ? 'likely' : 'unlikely']
  return { module, probe: { expression, operands, ticks, group: call.tool.id } }
}
