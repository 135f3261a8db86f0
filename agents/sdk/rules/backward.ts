import { checkCount, FactIndex, keyOf, withoutRepeats } from './fact-index.ts'
import {
  type Atom,
  type Bindings,
  type Conclusion,
  checkedRules,
  checkFact,
  conclusionOf,
  type Fact,
  match,
  type Outline,
  outlineOf,
  type Rule,
  type RuleBase,
} from './rule.ts'

export interface Proof {
  /** Empty if the goal does not follow. `bindings` has the goal's variables, without their `?`. */
  answers: { fact: Fact; bindings: Record<string, Atom> }[]
  /** Those that the answers rest on, each after its reasons. */
  conclusions: Conclusion[]
}

interface Goal {
  found: Map<string, Fact>
  /** Those whose next condition is this goal. */
  waiting: Attempt[]
}

/** A rule whose first conditions are met by `because`. */
interface Attempt {
  rule: Required<Rule>
  goal: Goal
  bindings: Bindings
  because: Fact[]
}

/** Backward deduction: what makes the goal true. It tries only the rules that could lead there. */
export function prove(base: RuleBase, goal: Fact): Proof {
  checkFact(goal, 'The goal')
  const search = new Search(base)
  const answers = search.factsFor(outlineOf(goal, {})).flatMap(fact => {
    const bindings = match(goal, fact, {})
    if (!bindings) return []
    const named = Object.entries(bindings).map(([variable, atom]) => [variable.slice(1), atom])
    return [{ fact, bindings: Object.fromEntries(named) }]
  })
  const needed = new Set(answers.map(({ fact }) => keyOf(fact)))
  for (const key of needed)
    for (const fact of search.conclusions.get(key)?.because ?? []) needed.add(keyOf(fact))
  const conclusions = [...search.conclusions].filter(([key]) => needed.has(key))
  return { answers, conclusions: conclusions.map(([, conclusion]) => conclusion) }
}

/** Each goal is pursued once, and whoever needs it again waits for its facts. So cycles end. */
class Search {
  readonly conclusions = new Map<string, Conclusion>()
  private readonly given: Map<string, Fact>
  private readonly facts = new FactIndex<Fact>()
  private readonly rules = new FactIndex<Required<Rule>>()
  private readonly goals = new Map<string, Goal>()
  private agenda: Attempt[] = []

  constructor(base: RuleBase) {
    for (const rule of checkedRules(base)) this.rules.add(outlineOf(rule.conclude, {}), rule)
    this.given = withoutRepeats(base.facts)
    for (const fact of this.given.values()) this.facts.add(fact, fact)
  }

  factsFor(outline: Outline): Fact[] {
    const goal = this.goalFor(outline)
    while (this.agenda.length > 0) {
      const round = this.agenda
      this.agenda = []
      for (const attempt of round) this.pursue(attempt)
    }
    return [...goal.found.values()]
  }

  private goalFor(outline: Outline): Goal {
    const key = keyOf(outline)
    const known = this.goals.get(key)
    if (known) return known
    const goal = { found: withoutRepeats(this.facts.candidates(outline)), waiting: [] }
    checkCount(this.goals.set(key, goal).size, 'goals')
    for (const rule of this.rules.candidates(outline)) {
      const bindings = match(rule.conclude, outline, {})
      if (bindings) this.agenda.push({ rule, goal, bindings, because: [] })
    }
    return goal
  }

  private pursue(attempt: Attempt): void {
    const condition = attempt.rule.when[attempt.because.length]
    if (!condition) {
      this.conclude(attempt)
      return
    }
    const goal = this.goalFor(outlineOf(condition, attempt.bindings))
    goal.waiting.push(attempt)
    for (const fact of goal.found.values()) this.offer(attempt, fact)
  }

  private offer(attempt: Attempt, fact: Fact): void {
    const { rule, goal, because } = attempt
    const bindings = match(rule.when[because.length] as Fact, fact, attempt.bindings)
    if (bindings) this.agenda.push({ rule, goal, bindings, because: [...because, fact] })
  }

  private conclude({ rule, goal, bindings, because }: Attempt): void {
    const conclusion = conclusionOf(rule, bindings, because)
    if (!conclusion) return
    const key = keyOf(conclusion.fact)
    if (goal.found.has(key)) return
    goal.found.set(key, conclusion.fact)
    // The first reason is kept, since a later one might rest on the fact itself.
    if (!this.given.has(key) && !this.conclusions.has(key))
      checkCount(this.conclusions.set(key, conclusion).size, 'conclusions')
    for (const attempt of goal.waiting) this.offer(attempt, conclusion.fact)
  }
}
