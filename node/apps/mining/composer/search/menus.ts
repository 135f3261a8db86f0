// Which function to try next, given the words that are accounted for.
import type { Sort } from '../code/basics.ts'
import { isBarredMember } from '../program-schema.ts'
import { matchOf } from '../words/match.ts'
import type { Wording } from '../words/wording.ts'
import { basicTools, memberTool, type Supplier, type Tool } from './tools.ts'
import type { Value } from './values.ts'

/** Cheapest first. */
export interface Menu {
  tools: Tool[]
  costs: number[]
}

const gainWeight = 3
const rankWeight = 0.5
/** For each part that a function would jump over. */
const disorderCost = 0.7
/** No step is free, so that the shorter program wins. */
const leastCost = 0.6
const kinCost = 2
const mostKin = 40
const glueCost = 3.2
const basicCost = 5.5

export class Menus {
  private readonly basics: Tool[]
  private readonly byCovered = new Map<number, Menu>()
  private readonly members = new Map<string, Tool>()
  private readonly partBits: number[]

  constructor(
    private readonly exports: Tool[],
    private readonly wording: Wording,
    parts: number,
  ) {
    this.basics = basicTools(wording)
    this.partBits = Array.from({ length: parts }, (_, part) => wording.bitsOfPart(part))
  }

  /** The packages' functions share one chance among them, so a clear favourite is cheap. */
  ofExports(covered: number): Menu {
    const menu = this.byCovered.get(covered) ?? this.sharing(this.exports, covered, leastCost)
    this.byCovered.set(covered, menu)
    return menu
  }

  /** What a package has parsed, it can often write again, though the request names it once. */
  ofPackage(supplier: Supplier, covered: number): Menu {
    const { tools } = supplier
    const isNamed = (tool: Tool): boolean => matchOf(tool.strengths, covered).gain >= 1
    return this.sharing(tools.length <= mostKin ? tools : tools.filter(isNamed), covered, kinCost)
  }

  private sharing(tools: Tool[], covered: number, baseCost: number): Menu {
    const isOpen = this.openParts(covered)
    const scores = tools.map(tool => {
      const { gain, part } = matchOf(tool.strengths, covered)
      const rank = rankOf(tool.supplier as Supplier, part, isOpen)
      return (
        tool.prior + gainWeight * gain - rankWeight * Math.log1p(rank) - disorderOf(part, isOpen)
      )
    })
    const total = Math.log(scores.reduce((sum, score) => sum + Math.exp(score), 0))
    return menuOf(tools, (_, at) => baseCost + total - (scores[at] as number))
  }

  /** The language's steps, and the value's own fields and methods. */
  ofValue(value: Value, covered: number): Menu {
    const { sorts, inner, methods } = value
    const present = new Set<Sort>([...sorts, ...inner.sorts])
    if (sorts[0] === 'record') present.add('text')
    const fields = [...new Set([...value.fields, ...inner.fields])].filter(
      it => !isBarredMember(it),
    )
    const tools = [
      ...this.basics.filter(({ basic }) => basic?.takes.some(sort => present.has(sort))),
      ...fields.map(name => this.member('property', name)),
      ...methods.filter(name => !isBarredMember(name)).map(name => this.member('method', name)),
      ...(value.isFunction ? [memberTool({ kind: 'method' }, this.wording)] : []),
    ]
    const priorCostOf = ({ basic, callee }: Tool): number => {
      if (basic) return basic.isGlue ? glueCost : basicCost
      if (callee.kind === 'property') return 2 + Math.log(fields.length)
      return 1 + Math.log1p(methods.length)
    }
    const isOpen = this.openParts(covered)
    return menuOf(tools, tool => {
      const { gain, part } = matchOf(tool.strengths, covered)
      const cost = priorCostOf(tool) - leastCost
      return leastCost + cost * Math.exp(-1.5 * gain) + disorderOf(part, isOpen)
    })
  }

  private openParts(covered: number): boolean[] {
    return this.partBits.map(bits => bits !== 0 && (bits & covered) === 0)
  }

  private member(kind: 'property' | 'method', name: string): Tool {
    const key = `${kind} ${name}`
    const tool = this.members.get(key) ?? memberTool({ kind, name }, this.wording)
    this.members.set(key, tool)
    return tool
  }
}

function disorderOf(part: number | undefined, isOpen: boolean[]): number {
  return disorderCost * isOpen.slice(0, part ?? 0).filter(Boolean).length
}

function rankOf(
  { ranks, rankElsewhere }: Supplier,
  part: number | undefined,
  isOpen: boolean[],
): number {
  let best = rankElsewhere
  for (const [at, rank] of ranks.entries()) {
    if (rank !== undefined && (at === part || isOpen[at])) best = Math.min(best, rank)
  }
  return best
}

function menuOf(tools: Tool[], costOf: (tool: Tool, at: number) => number): Menu {
  const costs = tools.map(costOf)
  const order = [...tools.keys()].sort((a, b) => (costs[a] as number) - (costs[b] as number))
  return { tools: order.map(at => tools[at] as Tool), costs: order.map(at => costs[at] as number) }
}
