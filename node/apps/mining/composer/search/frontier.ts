// All calls that have not been made yet, most likely first. They are spelled out only when due.
import { composerLimits } from '../limits.ts'
import { matchOf } from '../words/match.ts'
import { CheapestFirst } from './cheapest-first.ts'
import { fitsTypes } from './declared-types.ts'
import {
  type Argument,
  type Call,
  type Derivation,
  derivationsIn,
  type Tally,
} from './derivation.ts'
import type { Menu, Menus } from './menus.ts'
import type { Shape } from './shapes.ts'
import { totalOf } from './sides.ts'
import type { ShapesOf, Situations, Start } from './situations.ts'
import type { Module, Supplier, Tool } from './tools.ts'

export interface Move extends Tally {
  call: Call
  start: Start
  /** Where it has to run. Any module will do if there is none. */
  module: Module | undefined
  /** How well the function matches the words that were left. */
  gain: number
}

interface Opening {
  start: Start
  /** The start's cost, less what its looks promise. */
  priority: number
  shapesOf: ShapesOf
}

/** Gives the move that is due, if any, and queues what follows it. */
type Turn = () => Move | undefined

export const likelyGain = 0.45
/** For an object that is handed to another package as its bare fields. */
const strippedCost = 2
const mostBarrenCost = 3

export class Frontier {
  private readonly queue = new CheapestFirst<Turn>()
  /** By tool and sort of value: how many calls in a row gave nothing new. */
  private readonly barren = new Map<string, number>()
  private readonly stops = new Map<Tool, number>()

  constructor(
    private readonly menus: Menus,
    private readonly situations: Situations,
  ) {}

  get leastCost(): number {
    return this.queue.leastCost
  }

  open(start: Start, priority: number): void {
    if (start.steps >= composerLimits.steps) return
    this.queue.push(priority, () => {
      const opening = { start, priority, shapesOf: this.situations.shapesAt(start) }
      const { main, covered, calls } = start
      this.offer(opening, this.menus.ofValue(main.value, covered), 0)
      if (calls < composerLimits.calls && !main.value.isFunction) {
        this.offer(opening, this.menus.ofExports(covered), 0)
        for (const supplier of new Set(suppliersOf(main))) {
          this.offer(opening, this.menus.ofPackage(supplier, covered), 0)
        }
      }
      return undefined
    })
  }

  /** Fewer if the queue runs out, or if that many would hold up the peer. */
  take(count: number): Move[] {
    const moves: Move[] = []
    for (let turns = 0; moves.length < count && turns < count * 8; turns++) {
      const move = this.queue.shift()?.()
      if (move) moves.push(move)
    }
    return moves
  }

  noteResult({ call, start }: Move, result: 'new' | 'nothing' | 'stopped'): void {
    const key = barrenKeyOf(call.tool, start)
    this.barren.set(key, result === 'new' ? 0 : (this.barren.get(key) ?? 0) + 1)
    if (result === 'stopped') this.stops.set(call.tool, (this.stops.get(call.tool) ?? 0) + 1)
  }

  private offer(opening: Opening, menu: Menu, at: number): void {
    const tool = menu.tools[at]
    if (!tool) return
    const menuCost = menu.costs[at] as number
    this.queue.push(opening.priority + menuCost, () => {
      this.offer(opening, menu, at + 1)
      this.begin(opening, tool, menuCost)
      return undefined
    })
  }

  private begin({ start, priority, shapesOf }: Opening, tool: Tool, menuCost: number): void {
    const { main, partner } = start
    const module = tool.module ?? main.home ?? partner?.home
    const strangers = [main, partner].filter(each => each?.home && each.home !== module)
    if (strangers.some(each => each?.value.encoded === '')) return
    const { gain, covers } = matchOf(tool.strengths, start.covered)
    const toolCost = menuCost + strangers.length * strippedCost
    const shapes = shapesOf(tool, gain >= likelyGain)
    const failures = gain >= likelyGain ? 0 : (this.barren.get(barrenKeyOf(tool, start)) ?? 0)
    const due = priority + toolCost + Math.min(mostBarrenCost, Math.log1p(failures / 2))

    const queueShape = (at: number): void => {
      const shape = shapes[at]
      if (!shape) return
      this.queue.push(due + shape.cost, () => {
        if ((this.stops.get(tool) ?? 0) >= composerLimits.stops) return undefined
        queueShape(at + 1)
        const call = callOf(tool, start, shape)
        if (!fitsTypes(call)) return undefined
        const sides = totalOf(shape.sides)
        return {
          call,
          start,
          module,
          gain,
          cost: start.cost + toolCost + shape.cost,
          covered: start.covered | covers | sides.covers,
          inputs: start.inputs | sides.inputs,
          calls: start.calls + Number(tool.callee.kind === 'export'),
          steps: start.steps + 1,
        }
      })
    }
    queueShape(0)
  }
}

function callOf(tool: Tool, { main }: Start, { sides, at, over }: Shape): Call {
  const args: Argument[] = sides.map(({ argument }) => argument)
  args.splice(at, 0, main)
  return { tool, args, over: over && { at, as: over } }
}

function suppliersOf({ origin }: Derivation): Supplier[] {
  if (typeof origin === 'number') return []
  return [origin.tool.supplier ?? [], derivationsIn(origin).flatMap(suppliersOf)].flat()
}

function barrenKeyOf({ id }: Tool, { main }: Start): string {
  return `${id} ${main.value.sorts.at(-1)}`
}
