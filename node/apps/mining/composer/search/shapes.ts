// The ways to call a function on a value: with what else, in which place, and on each item or not.
import type { Repetition } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Need, Sort } from '../code/basics.ts'
import {
  constantSide,
  optionSides,
  type PlainSide,
  plainlyMeant,
  type Side,
  totalOf,
} from './sides.ts'
import type { Tool } from './tools.ts'
import type { Traits } from './values.ts'

export interface Shape {
  sides: Side[]
  /** The value's place among them. */
  at: number
  over: Repetition | undefined
  cost: number
}

/** The value itself, or its items, keys or values. */
export interface Target extends Traits {
  over: Repetition | undefined
  cost: number
}

export interface Situation {
  targets: Target[]
  /** Cheapest first. */
  sides: PlainSide[]
  separators: PlainSide[]
  /** What was made of another argument, and has to be used now. */
  partner: PlainSide | undefined
  covered: number
}

type Placing = Omit<Shape, 'over'>

const mostShapes = 200
const combinedSides = 6
const largeLibrary = 100
/** Those between common units. */
const factors = [1000, 100, 60, 1024].map(constant =>
  constantSide({ constant, cost: 2.5, covers: 0 }, 0),
)

/** Tools with the same key have the same shapes. */
export function shapeKeyOf(
  { supplier, callee, arity, id, method }: Tool,
  isLikely: boolean,
): string {
  if (callee.kind !== 'export') return callee.kind === 'method' ? 'method' : id
  const hasOptions = isLikely && (supplier?.options.length ?? 0) > 0
  return `${Math.min(arity, 4)} ${hasOptions ? `${callee.name} ${method !== undefined}` : ''}`
}

/** Cheapest first. Only a likely function is tried with options. */
export function shapesFor(tool: Tool, isLikely: boolean, situation: Situation): Shape[] {
  const { partner, targets } = situation
  const usesPartner = ({ sides }: Placing): boolean =>
    !partner || (totalOf(sides).inputs & partner.inputs) !== 0
  const placings = placingsFor(tool, isLikely, situation).filter(usesPartner)
  return targets
    .filter(target => suits(tool, target))
    .flatMap(({ over, cost }) => placings.map(it => ({ ...it, over, cost: it.cost + cost })))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, mostShapes)
}

function suits({ callee, basic }: Tool, { sorts, fields, over }: Target): boolean {
  if (callee.kind === 'method') return over === undefined
  if (callee.kind === 'property') return fields.includes(callee.name)
  return basic?.takes.some(sort => sorts.includes(sort)) ?? true
}

function placingsFor(tool: Tool, isLikely: boolean, situation: Situation): Placing[] {
  const { sides, covered } = situation
  const first = (others: Side[]): Placing => ({ sides: others, at: 0, cost: totalOf(others).cost })
  if (tool.basic) return fillings(tool.basic.needs, situation).map(first)
  if (tool.callee.kind === 'property') return [first([])]
  const groups = groupsOf(sides)
  if (tool.callee.kind === 'method') return groups.map(first)

  const placings = groups.flatMap(group =>
    Array.from({ length: group.length + 1 }, (_, at) => ({
      sides: group,
      at,
      cost: totalOf(group).cost + displacementCost(group, at) + arityCost(group, tool.arity),
    })),
  )
  const { supplier } = tool
  const options = isLikely && supplier ? optionSides(supplier.options, sides, covered) : []
  // A large library's options are each for a few of its functions.
  const doubt = (supplier?.tools.length ?? 0) > largeLibrary ? 1.5 : 0
  const plain = groups.filter(group => group.length < 2 && totalOf(group).cost < 1)
  const withOptions = plain.flatMap(group =>
    options
      .filter(option => (option.inputs & totalOf(group).inputs) === 0)
      .map(option => first([...group, { ...option, cost: option.cost + doubt }])),
  )
  return [...placings, ...withOptions]
}

/** No side, any one, or several in any order, of which all but one are plainly meant. */
function groupsOf(sides: Side[]): Side[][] {
  const meant = sides.filter(({ cost }) => cost <= plainlyMeant).slice(0, combinedSides)
  const extended = (groups: Side[][], more: Side[]): Side[][] =>
    groups.flatMap(group => more.filter(it => !group.includes(it)).map(it => [...group, it]))
  const pairs = extended(extended([[]], meant), sides)
  const surePairs = pairs.filter(pair => totalOf(pair).cost < 1)
  return [[], ...extended([[]], sides), ...pairs, ...extended(surePairs, meant.slice(0, 3))]
}

function displacementCost(sides: Side[], at: number): number {
  if (at === 0) return 0
  return sides.slice(0, at).every(({ inputs }) => inputs !== 0) ? 0.5 : 1.5
}

/** A function's length counts neither defaults nor rest parameters, so it is only a hint. */
function arityCost(sides: Side[], arity: number): number {
  const extra = sides.length + 1 - Math.min(arity, 4)
  if (extra < 0) return 0.3
  return extra * (arity === 0 ? 0.3 : 0.9)
}

function fillings(needs: Need[], { sides, separators }: Situation): Side[][] {
  const ofSort = (sort: Sort): Side[] => sides.filter(side => side.sort === sort)
  const choices: Record<Need, Side[]> = {
    any: sides,
    number: ofSort('number'),
    factor: [...ofSort('number'), ...factors],
    text: ofSort('text'),
    separator: [...ofSort('text').filter(({ cost }) => cost <= plainlyMeant + 1), ...separators],
  }
  return needs.reduce<Side[][]>(
    (groups, need) =>
      groups.flatMap(group =>
        choices[need].filter(side => !group.includes(side)).map(side => [...group, side]),
      ),
    [[]],
  )
}
