// What the TAAgent knows of one task.

import type { Missed } from '../../packages/formats/search.ts'
import { compositionLimits, type Part } from '../formats/composition.ts'
import type { Lesson } from '../formats/domains.ts'
import type {
  MiningOutcome,
  MiningQuestion,
  Round,
  ServiceRequest,
  Solution,
} from '../formats/mining.ts'
import type { Findings, Need } from './candidates.ts'
import { splitRequest } from './splitting.ts'

export type Stage = Round['stage']

export interface Analysis {
  request: ServiceRequest
  needs: Need[]
  /** The same, with those split further for which nothing was found. */
  finer: Need[]
  /** The first is under way. */
  stages: Stage[]
  findings: Findings
  /** Of the search that is under way, or was last made. */
  parts: Part[]
  /** The packages of the last search that had a part for each function. */
  tried: string[]
  rounds: Round[]
  missed: Missed[]
  questions: number
  solution?: Solution | undefined
  unsolved?: Omit<Extract<MiningOutcome, { kind: 'none' }>, 'missed'>
}

/** Names the function of `stages.ts` that takes an agent's answer. */
export type Next = 'verdict' | 'knowledge' | 'retrieval' | 'behaviour' | 'composition'

/** What to do next: consult an agent, ask the user, or report. `step` is for the user. */
export type Move = { step?: string } & (
  | { to: 'DKAgent' | 'CRAgent' | 'CVAgent'; performative: string; content: object; next: Next }
  | { question: MiningQuestion }
  | { outcome: MiningOutcome; lessons: Lesson[] }
)

export function analysisOf(request: ServiceRequest): Analysis {
  return {
    request,
    needs: needsOf(splitRequest(request.text)),
    finer: [],
    stages: [],
    findings: {
      meanings: [],
      libraries: [],
      handlers: { args: [], results: [] },
      hits: new Map(),
      versions: new Map(),
      preferences: request.preferences,
    },
    parts: [],
    tried: [],
    rounds: [],
    missed: [],
    questions: 0,
  }
}

/** Those past the limit are joined to the last. */
export function needsOf(functions: string[]): Need[] {
  const last = compositionLimits.parts - 1
  const all = [...functions.slice(0, last), functions.slice(last).join(', ')].filter(Boolean)
  return all.map((words, at) => ({
    words,
    hints: [],
    isFirst: at === 0,
    isLast: at === all.length - 1,
  }))
}

export function presentNeeds({ stages, needs, finer }: Analysis): Need[] {
  return stages[0] === 'finer' ? finer : needs
}

export function record(analysis: Analysis, stage: Stage, worked: boolean): void {
  const isDivided = stage === 'split' || stage === 'finer'
  const functions = isDivided ? presentNeeds(analysis).map(need => need.words) : []
  const isWhole = stage === 'split' && functions.length === 1
  analysis.rounds.push({ stage: isWhole ? 'whole' : stage, functions, worked })
}
