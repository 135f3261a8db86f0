// What a step may take beside the value that it works on.
import type { Sort } from '../code/basics.ts'
import type { Mention } from '../words/constants.ts'
import { matchOf } from '../words/match.ts'
import type { Argument, Derivation, PlainArgument } from './derivation.ts'
import type { Option } from './tools.ts'
import { sortOf } from './values.ts'

export interface Side<Given extends Argument = Argument> {
  argument: Given
  sort: Sort | undefined
  cost: number
  covers: number
  inputs: number
}

export type PlainSide = Side<PlainArgument>

const unusedInputCost = 0.1
const reuseCost = 2.5
/** A side that costs more is a guess, and is not combined with others. */
export const plainlyMeant = 1.5
const mostOptionSides = 60
const pairedOptions = 8

export function inputSide(input: Derivation, used: number): PlainSide {
  const { inputs, value } = input
  const cost = inputs & used ? reuseCost : unusedInputCost
  return { argument: input, sort: value.sorts[0], cost, covers: 0, inputs }
}

export function constantSide({ constant, cost, covers }: Mention, covered: number): PlainSide {
  const isUsed = covers !== 0 && (covers & ~covered) === 0
  const sort = sortOf(constant)
  return { argument: { constant }, sort, cost: cost + (isUsed ? 1 : 0), covers, inputs: 0 }
}

/** Objects of one option, or of two likely ones. */
export function optionSides(options: Option[], sides: PlainSide[], covered: number): Side[] {
  const unmatchedCost = 1.5 + Math.log1p(options.length)
  const settings = options.flatMap(option => {
    const { gain, covers } = matchOf(option.strengths, covered)
    const cost = 0.5 + unmatchedCost * Math.exp(-2 * gain)
    return valuesFor(option, sides).map(side => ({
      ...side,
      name: option.name,
      cost: cost + side.cost,
      covers: covers | side.covers,
    }))
  })
  const singles = settings.sort((a, b) => a.cost - b.cost).slice(0, mostOptionSides)
  const likely = singles.slice(0, pairedOptions)
  const pairs = likely.flatMap((first, at) =>
    likely
      .slice(at + 1)
      .filter(second => second.name !== first.name && (second.inputs & first.inputs) === 0)
      .map(second => [first, second]),
  )
  return [...singles.map(single => [single]), ...pairs].map(group => ({
    argument: { options: group.map(({ name, argument }) => [name, argument]) },
    sort: 'record',
    ...totalOf(group),
  }))
}

export function totalOf(sides: Side[]): Pick<Side, 'cost' | 'covers' | 'inputs'> {
  const total = { cost: 0, covers: 0, inputs: 0 }
  for (const { cost, covers, inputs } of sides) {
    total.cost += cost
    total.covers |= covers
    total.inputs |= inputs
  }
  return total
}

function valuesFor({ type }: Option, sides: PlainSide[]): PlainSide[] {
  // An option that is declared by some other type's name may be anything.
  const isOpen = !/\b(?:boolean|number|string)\b|['"]/.test(type)
  const allows = (word: string): boolean => isOpen || type.includes(word)
  const flags = allows('boolean') ? [true, false] : []
  const given = sides.flatMap(side => {
    const { argument, sort, cost } = side
    const isListed = 'constant' in argument && type.split(/['"]/).includes(`${argument.constant}`)
    if (isListed) return { ...side, cost: 0 }
    const word = sort === 'text' ? 'string' : sort === 'list' ? '[]' : 'number'
    return cost <= plainlyMeant && allows(word) ? side : []
  })
  return [
    ...flags.map(constant => constantSide({ constant, cost: constant ? 0.2 : 0.9, covers: 0 }, 0)),
    ...given,
  ]
}
