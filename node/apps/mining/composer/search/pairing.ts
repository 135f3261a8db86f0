// Brings together values that were made of different arguments, for a step that takes both.
import { composerLimits } from '../limits.ts'
import type { Call, Derivation } from './derivation.ts'
import type { Start } from './situations.ts'

/** Only so many values of each argument are paired with all those of the others. */
const mostPaired = 12
const pairedCost = 4
const twinCost = 0.3

export class Pairing {
  private readonly byRecipe = new Map<string, Derivation[]>()
  private readonly likely: Derivation[] = []

  startsWith(fresh: Derivation): Start[] {
    const recipe = recipeOf(fresh)
    const twins = this.byRecipe.get(recipe) ?? []
    this.byRecipe.set(recipe, [...twins, fresh])
    const isApart = (other: Derivation): boolean => (other.inputs & fresh.inputs) === 0
    // The same steps on both arguments are one idea, and are paid for once.
    const starts = twins.filter(isApart).map(twin => ({
      ...joined(twin, fresh),
      cost: Math.min(twin.cost, fresh.cost) + twinCost,
      calls: fresh.calls,
      steps: fresh.steps,
    }))
    const siblings = this.likely.filter(({ inputs }) => inputs === fresh.inputs)
    if (fresh.cost <= pairedCost && siblings.length < mostPaired) {
      const others = this.likely.filter(other => isApart(other) && !twins.includes(other))
      starts.push(...others.map(other => joined(other, fresh)))
      this.likely.push(fresh)
    }
    return starts.filter(({ calls }) => calls <= composerLimits.calls)
  }
}

function joined(a: Derivation, b: Derivation): Start {
  const [main, partner] = a.inputs < b.inputs ? [a, b] : [b, a]
  return {
    main,
    partner,
    cost: a.cost + b.cost,
    covered: a.covered | b.covered,
    inputs: a.inputs | b.inputs,
    calls: a.calls + b.calls,
    steps: a.steps + b.steps,
  }
}

/** The steps, whichever argument they were made on. */
function recipeOf({ origin }: Derivation): string {
  if (typeof origin === 'number') return ''
  const { tool, args, over }: Call = origin
  const parts = args.map(argument => {
    if ('origin' in argument) return recipeOf(argument)
    if ('constant' in argument) return JSON.stringify(argument.constant)
    return argument.options.map(([name, it]) => `${name} ${'constant' in it && it.constant}`)
  })
  return `${tool.id} ${over?.as}(${parts})`
}
