// The course of one task. Each function takes what was last heard, and says what to do next.

import type { Undecided } from '../../packages/formats/search.ts'
import type { CheckReport, CompositionOutcome } from '../formats/composition.ts'
import type { Knowledge } from '../formats/domains.ts'
import type { Answer } from '../formats/mining.ts'
import { type Analysis, type Move, needsOf, presentNeeds, record } from './analysis.ts'
import { conclude, finish } from './conclusion.ts'
import type { Retrieval, Wanted } from './cr-agent.ts'
import type { Commission } from './cv-agent.ts'
import { allRoundersFor, planOf, type Scheme, schemeFor, searchesFor, topicOf } from './planning.ts'
import { splitFurther } from './splitting.ts'

/** Earlier programs for the same words come first, since they need no search. */
export function begin(analysis: Analysis): Move {
  const { text, examples, known } = analysis.request
  if (known[0] && examples.length > 0) {
    const content = { program: known[0].program, examples, text }
    return { to: 'CVAgent', performative: 'query-if', content, next: 'verdict' }
  }
  analysis.solution = undefined
  analysis.stages =
    analysis.needs.length > 1
      ? ['whole', 'split', 'finer', 'behaviour']
      : ['split', 'behaviour', 'finer']
  return study(analysis)
}

export const heard = { verdict, knowledge, retrieval, behaviour, composition }

export function answered(analysis: Analysis, { example, words }: Answer): Move {
  const { request, solution, unsolved, needs } = analysis
  if (solution && example) {
    const settled = solution.rivals[0]?.difference.args
    const rivals = solution.rivals.filter(({ difference }) => difference.args !== settled)
    request.examples.push(example)
    const isOpen = solution.settlingInput?.args !== settled
    request.known = [
      { ...solution, rivals, settlingInput: isOpen ? solution.settlingInput : undefined },
    ]
    return begin(analysis)
  }
  if (solution || !words) return finish(analysis)
  needs.find(need => need.words === unsolved?.missing[0])?.hints.push(words)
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
  const needs = presentNeeds(analysis)
  const functions = needs.map(need => need.words).join(' → ')
  let step = `Functions: ${functions}`
  if (analysis.stages[0] === 'finer')
    step = needs.length > analysis.needs.length ? `Split further: ${functions}` : 'Looking wider'
  const content = topicOf(analysis.request, needs)
  return { step, to: 'DKAgent', performative: 'query-ref', content, next: 'knowledge' }
}

function knowledge(analysis: Analysis, { meanings, libraries, handlers }: Knowledge): Move {
  const { findings, request } = analysis
  Object.assign(findings, { meanings, libraries, handlers })
  const providers = meanings.flatMap(meaning => meaning.providers)
  const named = [...providers, ...libraries, ...handlers.args, ...handlers.results]
  const content: Wanted = {
    searches: searchesFor(presentNeeds(analysis), findings).map(words => ({ words })),
    names: [...new Set(named.map(({ name }) => name))],
    isTraced: request.isTraced,
  }
  return { to: 'CRAgent', performative: 'request', content, next: 'retrieval' }
}

function retrieval(analysis: Analysis, found: Retrieval): Move {
  const { findings, needs, request } = analysis
  for (const [at, phrase] of searchesFor(presentNeeds(analysis), findings).entries())
    findings.hits.set(phrase, found.hits[at] ?? [])
  note(analysis, found)
  if (request.examples.length > 0)
    return analysis.stages[0] === 'whole' ? seekOne(analysis) : compose(analysis)
  const functions = needs.map(need => planOf(need, findings))
  return { outcome: { kind: 'plan', functions, missed: analysis.missed }, lessons: [] }
}

function seekOne(analysis: Analysis): Move {
  const { text } = analysis.request
  const candidates = allRoundersFor(text, analysis.findings)
  if (candidates.length === 0) return giveUpStage(analysis)
  const scheme: Scheme = { parts: [{ words: text, candidates }], effort: 'quick', oneStep: true }
  return search(analysis, scheme, 'Looking for one function that does it all')
}

/** Packages that give the examples with one call, whatever they say of themselves. */
function behaviour(analysis: Analysis, found: Retrieval): Move {
  note(analysis, found)
  if (found.held.length === 0) return giveUpStage(analysis)
  const parts = [{ words: analysis.request.text, candidates: found.held }]
  return search(analysis, { parts }, 'Choosing among the functions that fit')
}

function compose(analysis: Analysis): Move {
  const { request, findings, stages, tried } = analysis
  const isWide = stages[0] === 'finer'
  const scheme = schemeFor(request.text, presentNeeds(analysis), findings, isWide)
  const packages = [...scheme.parts.flatMap(part => part.candidates), ...(scheme.spares ?? [])]
  const names = [...new Set(packages.map(({ name }) => name))]
  if (isWide && names.every(name => tried.includes(name))) return giveUpStage(analysis)
  analysis.tried = names
  const count = `${names.length} ${names.length === 1 ? 'package' : 'packages'}`
  return search(analysis, scheme, `Composing from ${count}`)
}

function search(analysis: Analysis, scheme: Scheme, step: string): Move {
  const { text, examples, rejected } = analysis.request
  analysis.parts = scheme.parts
  // Only these parts are in the user's own words, and the later stages take much longer.
  const tellsMissing = analysis.stages[0] === 'split' && analysis.stages.length > 1
  const content: Commission = { text, examples, rejected, ...scheme, tellsMissing }
  return { step, to: 'CVAgent', performative: 'request', content, next: 'composition' }
}

function composition(
  analysis: Analysis,
  { outcome, untried }: { outcome: CompositionOutcome; untried: Undecided[] },
): Move {
  const { parts, stages, unsolved } = analysis
  const [stage = 'split'] = stages
  const wordsAt = (places: number[]): string[] => places.flatMap(at => parts[at]?.words ?? [])
  if (outcome.kind === 'none') {
    const { missing, closest } = outcome
    // The user knows the functions by the words that they wrote, and not by pieces of those.
    if (stage === 'split')
      analysis.unsolved = { kind: 'none', missing: wordsAt(missing), closest, untried }
    else if (stage === 'finer' && unsolved) unsolved.closest ??= closest
    return giveUpStage(analysis)
  }
  const { program, expression, rivals, unusedWords, passedOver, settlingInput } = outcome
  if (stage === 'whole' && program.steps.length > 1) return giveUpStage(analysis)
  record(analysis, stage, true)
  const unmatched = [...wordsAt(outcome.unmatched), ...unusedWords]
  analysis.solution = { program, expression, rivals, unmatched, passedOver, settlingInput }
  return conclude(analysis)
}

function giveUpStage(analysis: Analysis): Move {
  const { stages, request } = analysis
  record(analysis, stages[0] ?? 'split', false)
  stages.shift()
  switch (stages[0]) {
    case 'split':
      return compose(analysis)
    case 'finer':
      analysis.finer = needsOf(withMissingSplit(analysis))
      return study(analysis)
    case 'behaviour': {
      const { examples, isTraced } = request
      const content: Wanted = { searches: [{ examples }], names: [], isTraced }
      const step = 'Trying the examples on every package'
      return { step, to: 'CRAgent', performative: 'request', content, next: 'behaviour' }
    }
    default:
      return conclude(analysis)
  }
}

/** If no one function is to blame, all are split. */
function withMissingSplit({ needs, unsolved }: Analysis): string[] {
  const missing = unsolved?.missing ?? []
  return needs.flatMap(({ words }) => {
    const pieces = missing.length === 0 || missing.includes(words) ? splitFurther(words) : []
    return pieces.length > 0 ? pieces : words
  })
}

function note(analysis: Analysis, { held, missed }: Retrieval): void {
  for (const { name, version } of held) analysis.findings.versions.set(name, version)
  const byPeer = new Map([...analysis.missed, ...missed].map(it => [it.peer, it]))
  analysis.missed = [...byPeer.values()]
}
