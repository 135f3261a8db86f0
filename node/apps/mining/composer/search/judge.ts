// Which of the programs that give the examples is the one that was asked for.
import type { Mention } from '../words/constants.ts'
import { bitsOf, strongest, type Term, type Wording } from '../words/wording.ts'
import type { Tally } from './derivation.ts'
import type { Move } from './frontier.ts'
import { plainlyMeant } from './sides.ts'
import { basicTools, type Tool } from './tools.ts'

const unmatchedWordCost = 1.5
const unusedInputCost = 5
const headStartShare = 0.4
const named = 0.85

export class Judge {
  /** What it costs to leave each term out: nothing if no function or constant could match it. */
  private readonly stakes: [Term, number][]

  constructor(
    private readonly wording: Wording,
    tools: Tool[],
    mentions: Mention[],
    private readonly inputs: number,
  ) {
    const best = [...tools, ...basicTools(wording)].reduce(
      (all, { strengths }) => (strengths.size > 0 ? strongest(all, strengths) : all),
      strongest(),
    )
    const isValue = ({ bit }: Term): boolean =>
      mentions.some(({ covers, cost }) => cost <= plainlyMeant && covers & bit)
    this.stakes = wording.terms.map(term => {
      const strength = isValue(term) ? 1 : (best.get(term) ?? 0)
      return [term, unmatchedWordCost * term.weight * strength]
    })
  }

  /** Lower is better. */
  scoreOf({ cost, covered, inputs }: Tally): number {
    let score = cost
    for (const [{ bit }, stake] of this.stakes) if (!(covered & bit)) score += stake
    for (let at = 0; at < this.inputs; at++) if (!(inputs & (1 << at))) score += unusedInputCost
    return score
  }

  /** Steps that account for many words have less still to do, and are followed sooner. */
  headStartOf({ covered }: Tally): number {
    const met = this.stakes.filter(([{ bit }]) => covered & bit)
    return headStartShare * met.reduce((sum, [, stake]) => sum + stake, 0)
  }

  /**
   * A step that changes no example may still be wanted for other inputs. It is kept if it is named
   * by words that no step has matched yet.
   */
  isAskedFor({ call: { tool, args }, start, gain }: Move): boolean {
    return (namingOf(tool) & ~start.covered) !== 0 && gain >= named && args.length === 1
  }

  /** For each part: the share of its words that is accounted for. */
  sharesOf(covered: number, parts: number): number[] {
    return Array.from({ length: parts }, (_, part) => {
      const terms = this.wording.terms.filter(term => term.part === part)
      const matched = terms.filter(({ bit }) => covered & bit)
      return terms.length > 0 ? weightOf(matched) / weightOf(terms) : 1
    })
  }
}

function weightOf(terms: Term[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0)
}

/** The terms that name the function, as opposed to describing it. */
export function namingOf({ strengths }: Tool): number {
  const naming = [...strengths].filter(([term, strength]) => strength >= named && term.weight === 1)
  return bitsOf(naming.map(([term]) => term))
}
