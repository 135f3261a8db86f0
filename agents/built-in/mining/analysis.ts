// The course of one task. Each function takes what was last heard, and says what to do next.
import {
  type CheckReport,
  type CompositionOutcome,
  type CompositionRequest,
  compositionLimits,
  type Part,
} from '../../formats/composition.ts'
import type { Knowledge, Lesson } from '../../formats/domains.ts'
import {
  type Answer,
  type MiningOutcome,
  type MiningQuestion,
  miningLimits,
  type Round,
  type ServiceRequest,
  type Solution,
} from '../../formats/mining.ts'
import type { Missed, Undecided } from '../../formats/search.ts'
import type { Retrieval, Wanted } from './cr-agent.ts'
import * as planning from './planning.ts'
import { splitFurther, splitRequest } from './splitting.ts'

type Stage = Round['stage']
type Unsolved = Omit<MiningOutcome & { kind: 'none' }, 'missed'>

export interface Analysis {
  request: ServiceRequest
  needs: planning.Need[]
  /** The same, with those split further for which nothing was found. */
  finer: planning.Need[]
  /** The first is under way. */
  stages: Stage[]
  findings: planning.Findings
  /** Of the search that is under way, or was last made. */
  parts: Part[]
  rounds: Round[]
  missed: Missed[]
  questions: number
  solution?: Solution | undefined
  unsolved?: Unsolved
}

/** `next` takes the answer. `step` is for the user. */
export type Move = { step?: string } & (
  | { to: 'DKAgent' | 'CRAgent' | 'CVAgent'; performative: string; content: unknown; next: Next }
  | { question: MiningQuestion }
  | { outcome: MiningOutcome; lessons: Lesson[] }
)

export type Next = keyof typeof heard

/** For each function of a plan, and for all functions of a search together. */
const candidateCounts = { plan: 5, usual: 18, wide: 48 }

export function analysisOf(request: ServiceRequest): Analysis {
  const { preferences } = request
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
      preferences,
    },
    parts: [],
    rounds: [],
    missed: [],
    questions: 0,
  }
}

/** Earlier programs for the same words come first, since they need no search. */
export function begin(analysis: Analysis): Move {
  const { needs, request } = analysis
  const [known] = request.known
  if (known && request.examples.length > 0) {
    const content = { program: known.program, examples: request.examples, text: request.text }
    return { to: 'CVAgent', performative: 'query-if', content, next: 'verdict' }
  }
  analysis.solution = undefined
  analysis.stages =
    needs.length > 1 ? ['whole', 'split', 'finer', 'behaviour'] : ['split', 'behaviour', 'finer']
  return study(analysis)
}

export const heard = { verdict, knowledge, retrieval, behaviour, composition }

export function answered(analysis: Analysis, { example, words }: Answer): Move {
  const { request, solution, unsolved, needs } = analysis
  if (solution && example) {
    const settled = solution.rivals[0]?.difference.args
    const rivals = solution.rivals.filter(({ difference }) => difference.args !== settled)
    request.examples.push(example)
    request.known = [{ ...solution, rivals }]
    return begin(analysis)
  }
  if (solution || !words) return finish(analysis)
  const lacking = needs.find(need => need.words.includes(unsolved?.missing[0] ?? '')) ?? needs[0]
  lacking?.hints.push(words)
  analysis.stages = ['split']
  return study(analysis)
}

function verdict(analysis: Analysis, report: CheckReport): Move {
  const known = analysis.request.known.shift()
  // After an answer it is the program of this very task that is checked again.
  if (!analysis.solution) record(analysis, 'known', report.fits)
  if (!known || !report.fits) return begin(analysis)
  analysis.solution = { ...known, expression: report.expression }
  return conclude(analysis)
}

function study(analysis: Analysis): Move {
  const { request } = analysis
  const needs = presentNeeds(analysis)
  const content = planning.topicOf(request, needs)
  const step = `Functions: ${needs.map(need => need.words).join(' → ')}`
  return { step, to: 'DKAgent', performative: 'query-ref', content, next: 'knowledge' }
}

function knowledge(analysis: Analysis, { meanings, libraries, handlers }: Knowledge): Move {
  const { findings, request } = analysis
  Object.assign(findings, { meanings, libraries, handlers })
  const providers = meanings.flatMap(meaning => meaning.providers)
  const named = [...providers, ...libraries, ...handlers.args, ...handlers.results]
  const content: Wanted = {
    searches: unsearched(analysis).map(words => ({ words })),
    names: [...new Set(named.map(({ name }) => name))],
    isTraced: request.isTraced,
  }
  return { to: 'CRAgent', performative: 'request', content, next: 'retrieval' }
}

function retrieval(analysis: Analysis, found: Retrieval): Move {
  const { findings, needs, request } = analysis
  for (const [at, phrase] of unsearched(analysis).entries())
    findings.hits.set(phrase, found.hits[at] ?? [])
  note(analysis, found)
  if (request.examples.length > 0) return compose(analysis)
  const functions = needs.map(need => planning.planOf(need, findings, candidateCounts.plan))
  return { outcome: { kind: 'plan', functions, missed: analysis.missed }, lessons: [] }
}

/** Packages that give the examples with one call, whatever they say of themselves. */
function behaviour(analysis: Analysis, found: Retrieval): Move {
  note(analysis, found)
  if (found.held.length > 0)
    return search(analysis, [{ words: analysis.request.text, candidates: found.held }], {})
  record(analysis, 'behaviour', false)
  return nextStage(analysis)
}

function compose(analysis: Analysis): Move {
  const { request, findings, stages } = analysis
  if (stages[0] === 'whole') {
    const candidates = planning.allRoundersFor(request.text, findings)
    if (candidates.length > 0)
      return search(analysis, [{ words: request.text, candidates }], { effort: 'quick' })
    record(analysis, 'whole', false)
    return nextStage(analysis)
  }
  const isWide = stages[0] === 'finer'
  const needs = presentNeeds(analysis)
  const share =
    (isWide ? candidateCounts.wide : candidateCounts.usual) / Math.max(needs.length, 1.5)
  const count = Math.min(
    Math.max(Math.round(share), candidateCounts.plan),
    compositionLimits.candidatesPerPart,
  )
  const parts = needs.map(need => planning.partOf(need, findings, count))
  return search(analysis, parts, { spares: planning.sparesFor(request.text, findings, isWide) })
}

function search(analysis: Analysis, parts: Part[], rest: Partial<CompositionRequest>): Move {
  const { text, examples, rejected } = analysis.request
  analysis.parts = parts
  const content: CompositionRequest = { text, examples, rejected, parts, ...rest }
  const packages = new Set(
    [...parts.flatMap(part => part.candidates), ...(rest.spares ?? [])].map(it => it.name),
  )
  const step = `${analysis.stages[0] === 'whole' ? 'Looking for one component' : 'Composing'} in ${packages.size} ${packages.size === 1 ? 'package' : 'packages'}`
  return { step, to: 'CVAgent', performative: 'request', content, next: 'composition' }
}

function composition(
  analysis: Analysis,
  { outcome, untried }: { outcome: CompositionOutcome; untried: Undecided[] },
): Move {
  const { parts, stages, needs } = analysis
  const [stage = 'split'] = stages
  const wordsAt = (places: number[]): string[] => places.flatMap(at => parts[at]?.words ?? [])
  const isFound =
    outcome.kind === 'found' && (stage !== 'whole' || outcome.program.steps.length === 1)
  record(analysis, stage === 'split' && needs.length === 1 ? 'whole' : stage, isFound)
  if (isFound) {
    const { program, expression, rivals, unmatched } = outcome
    analysis.solution = { program, expression, rivals, unmatched: wordsAt(unmatched) }
    return conclude(analysis)
  }
  if (outcome.kind === 'none' && (stage === 'split' || stage === 'finer')) {
    const closest = outcome.closest ?? analysis.unsolved?.closest
    // The user knows the functions by the words that they wrote, and not by pieces of those.
    const earlier = stage === 'finer' ? analysis.unsolved?.missing : undefined
    const missing = earlier ?? wordsAt(outcome.missing)
    analysis.unsolved = { kind: 'none', missing, closest, untried }
  }
  return nextStage(analysis)
}

function nextStage(analysis: Analysis): Move {
  const { stages, request, needs, unsolved } = analysis
  stages.shift()
  if (stages[0] === 'split') return compose(analysis)
  if (stages[0] === 'behaviour') {
    const { examples, isTraced } = request
    const content: Wanted = { searches: [{ examples }], names: [], isTraced }
    const step = 'Trying the examples on every package'
    return { step, to: 'CRAgent', performative: 'request', content, next: 'behaviour' }
  }
  if (stages[0] !== 'finer') return conclude(analysis)
  const missing = unsolved?.missing ?? []
  const finer = needs.flatMap(({ words }) => {
    const pieces = missing.length === 0 || missing.includes(words) ? splitFurther(words) : []
    return pieces.length > 0 ? pieces : words
  })
  analysis.finer = needsOf(finer)
  return study(analysis)
}

/** Asks the user if there is something to ask and someone to answer. */
function conclude(analysis: Analysis): Move {
  const { request, solution, unsolved } = analysis
  if (!request.isAttended || analysis.questions >= miningLimits.questions) return finish(analysis)
  const [missing] = unsolved?.missing ?? []
  const [first] = solution?.rivals ?? []
  analysis.questions++
  if (solution && first && request.examples.length < miningLimits.examples) {
    const { args, chosen } = first.difference
    const others = solution.rivals.filter(({ difference }) => difference.args === args)
    const results = [...new Set([chosen, ...others.map(({ difference }) => difference.rival)])]
    return { question: { kind: 'which', args, results } }
  }
  return !solution && missing ? { question: { kind: 'other-words', missing } } : finish(analysis)
}

function finish({ request, solution, unsolved, missed, parts, rounds }: Analysis): Move {
  if (!solution) {
    const outcome = { kind: 'none' as const, missing: [], untried: [], ...unsolved, missed }
    return { outcome, lessons: outcome.missing.map(words => ({ words, providers: [] })) }
  }
  const isReused = rounds.at(-1)?.stage === 'known'
  return {
    outcome: { kind: 'found', ...solution, examples: request.examples, isReused },
    lessons: planning.lessonsOf(solution.program, parts),
  }
}

function presentNeeds({ stages, needs, finer }: Analysis): planning.Need[] {
  return stages[0] === 'finer' ? finer : needs
}

/** Those past the limit are joined to the last. */
function needsOf(functions: string[]): planning.Need[] {
  const rest = functions.splice(compositionLimits.parts - 1).join(', ')
  const all = [...functions, rest].filter(Boolean)
  return all.map((words, at) => ({
    words,
    hints: [],
    isFirst: at === 0,
    isLast: at === all.length - 1,
  }))
}

function unsearched(analysis: Analysis): string[] {
  return planning.searchesFor(presentNeeds(analysis), analysis.findings)
}

function note(analysis: Analysis, { held, missed }: Retrieval): void {
  for (const { name, version } of held) analysis.findings.versions.set(name, version)
  const byPeer = new Map([...analysis.missed, ...missed].map(it => [it.peer, it]))
  analysis.missed = [...byPeer.values()]
}

function record(analysis: Analysis, stage: Stage, worked: boolean): void {
  const isDivided = stage === 'split' || stage === 'finer'
  const functions = isDivided ? analysis.parts.map(part => part.words) : []
  analysis.rounds.push({ stage, functions, worked })
}
