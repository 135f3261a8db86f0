// What a request says and its program does not answer to. The examples alone cannot show that.
import { isDeepStrictEqual } from 'node:util'
import type { Doubts } from '../../../../../agents/apps/mining/formats/composition.ts'
import type { Untried } from '../../../../../agents/apps/packages/sdk/trial.ts'
import type { SearchRequest } from '../request.ts'
import type { Mention } from '../words/constants.ts'
import { bitsOf, type Strengths, type Wording } from '../words/wording.ts'
import { type Argument, type Call, callsIn } from './derivation.ts'
import { subjectsOf } from './judge.ts'
import { repetitions } from './situations.ts'
import type { Tool } from './tools.ts'

export interface DoubtParts {
  request: SearchRequest
  wording: Wording
  mentions: Mention[]
  tools: Tool[]
  untried: Untried[]
}

/** It shows an input, and asks for no step. */
const illustration = /\b(?:like|such as|e\.g\.?|for example),?\s+\S+/gi
/** Of a part's candidates, only the first few are likely to do its job. */
const likelyCandidates = 2

export function doubtsAbout(last: Call, parts: DoubtParts): Omit<Doubts, 'settlingInput'> {
  const { request, wording } = parts
  const calls = callsIn(last)
  const shown = wording.bitsIn(request.text.match(illustration)?.join(' ') ?? '')
  const used = calls.reduce((bits, call) => bits | termsUsedBy(call, parts), 0)
  const unused = wording.terms.filter(({ bit, weight }) => weight === 1 && !(bit & (used | shown)))
  const unmatched = [...request.parts.keys()].filter(part => {
    const bits = wording.bitsOfPart(part)
    return bits !== 0 && !(bits & used)
  })
  const served = calls.reduce((bits, { tool }) => bits | subjectsOf(tool), 0)
  const passedOver = request.parts.flatMap((_, part) => {
    const open = bitsOf(unused.filter(term => term.part === part))
    return open === 0 || served & wording.bitsOfPart(part) ? [] : packagesFor(part, open, parts)
  })
  const words = unused.filter(({ part }) => !unmatched.includes(part)).map(({ word }) => word)
  return {
    unmatched,
    unusedWords: [...new Set(words)],
    passedOver: [...new Map(passedOver.map(it => [it.name, it])).values()].filter(
      ({ name }) => !calls.some(({ tool }) => isOf(tool, name)),
    ),
  }
}

function termsUsedBy({ tool, args, over }: Call, { wording, mentions }: DoubtParts): number {
  const bitsIn = (strengths?: Strengths): number => bitsOf([...(strengths?.keys() ?? [])])
  function usedBy(argument: Argument): number[] {
    if ('origin' in argument) return []
    if ('constant' in argument)
      return mentions
        .filter(({ constant }) => isDeepStrictEqual(constant, argument.constant))
        .map(({ covers }) => covers)
    return argument.options.flatMap(([name, value]) => [
      bitsIn(tool.supplier?.options.find(option => option.name === name)?.strengths),
      ...usedBy(value),
    ])
  }
  const hints = over ? wording.terms.filter(({ word }) => repetitions[over.as][0].test(word)) : []
  const own = bitsIn(tool.stated ?? tool.strengths) | bitsOf(hints)
  return args.flatMap(usedBy).reduce((all, bits) => all | bits, own)
}

/** Those that could not be tried, or that say that they are for the terms. */
function packagesFor(
  part: number,
  terms: number,
  { request, tools, untried }: DoubtParts,
): Untried[] {
  const candidates = request.parts[part]?.candidates.slice(0, likelyCandidates) ?? []
  return candidates.flatMap(({ name, version }) => {
    const failure = untried.find(other => other.name === name)
    if (failure) return failure
    const isMeant = tools.some(tool => isOf(tool, name) && subjectsOf(tool) & terms)
    const reason = 'No program with it was found that fits as well.'
    return isMeant ? { name, version, reason } : []
  })
}

function isOf({ callee }: Tool, name: string): boolean {
  return callee.kind === 'export' && callee.name === name
}
