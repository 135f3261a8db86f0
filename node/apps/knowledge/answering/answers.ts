import type { Layers } from '../graph/graph.ts'
import { isBlank, type Term } from '../graph/terms.ts'
import { Entailed } from './entailed.ts'
import { isVariable, join, joinWherePossible, type Solution } from './join.ts'
import type { Plan } from './plan.ts'
import type { Stream, Workspace } from './workspace.ts'

export type Answer = Record<string, Term>

export interface NamedBase {
  name: string
  layers: Layers
}

/** Each answer once, found only when it is asked for. */
export function answersTo(plan: Plan, bases: NamedBase[], workspace: Workspace): Stream<Answer> {
  const answers = answersWithRepeats(plan, bases, workspace)
  const terms = [...plan.patterns, ...plan.optional.flat()].flat()
  const hidesAny = terms.some(term => isVariable(term) && (plan.shown.get(term) ?? 'may') === 'may')
  return hidesAny ? workspace.distinct(answers, answer => JSON.stringify(answer)) : answers
}

function* answersWithRepeats(plan: Plan, bases: NamedBase[], workspace: Workspace): Stream<Answer> {
  const { baseVariable } = plan
  const scopes = baseVariable
    ? bases.map(({ name, layers }) => ({
        asked: [layers],
        known: new Map([[baseVariable, JSON.stringify(name)]]),
      }))
    : [{ asked: bases.map(base => base.layers), known: new Map<Term, Term>() }]
  for (const { asked, known } of scopes) {
    const entailed = new Entailed([...asked, [plan.premises]], workspace)
    let solutions = join(entailed, plan.patterns, known)
    for (const group of plan.optional) solutions = joinWherePossible(entailed, solutions, group)
    for (const solution of solutions) {
      const answer = solution && answerOf(plan, solution)
      yield answer
      // With nothing to show, one solution says all that there is to say.
      if (answer && plan.shown.size === known.size) break
    }
  }
}

function answerOf({ shown }: Plan, solution: Solution): Answer | undefined {
  const bindings: [string, Term][] = []
  for (const [variable, binding] of shown) {
    const term = solution.get(variable)
    if (term && (binding === 'any' || !isBlank(term))) bindings.push([variable.slice(1), term])
    else if (binding === 'must') return undefined
  }
  return Object.fromEntries(bindings)
}
