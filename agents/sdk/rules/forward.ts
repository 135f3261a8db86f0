import { checkCount, FactIndex, keyOf, withoutRepeats } from './fact-index.ts'
import {
  type Bindings,
  type Conclusion,
  checkedRules,
  conclusionOf,
  type Fact,
  match,
  outlineOf,
  type Rule,
  type RuleBase,
} from './rule.ts'

/** Forward deduction: all that follows from the facts, each once and after its reasons. */
export function deduce(base: RuleBase): Conclusion[] {
  const rules = checkedRules(base)
  const known = withoutRepeats(base.facts)
  const considered = new FactIndex<Fact>()
  const conditions = new FactIndex<{ rule: Required<Rule>; pattern: Fact; place: number }>()
  const conclusions: Conclusion[] = []

  /** Meets the conditions from `from` on that `met` has no fact for. */
  function complete(rule: Required<Rule>, met: Fact[], bindings: Bindings, from: number): void {
    const place = met[from] ? from + 1 : from
    const pattern = rule.when[place]
    if (!pattern) {
      record(conclusionOf(rule, bindings, met))
      return
    }
    for (const fact of considered.candidates(outlineOf(pattern, bindings))) {
      const extended = match(pattern, fact, bindings)
      if (extended) complete(rule, withFact(met, place, fact), extended, place + 1)
    }
  }

  function record(conclusion: Conclusion | undefined): void {
    if (!conclusion) return
    const key = keyOf(conclusion.fact)
    if (known.has(key)) return
    known.set(key, conclusion.fact)
    checkCount(conclusions.push(conclusion), 'conclusions')
  }

  for (const rule of rules) {
    if (rule.when.length === 0) complete(rule, [], {}, 0)
    for (const [place, pattern] of rule.when.entries())
      conditions.add(outlineOf(pattern, {}), { rule, pattern, place })
  }
  // The loop also reaches what is concluded on the way. Each fact is joined with those before it.
  for (const fact of known.values()) {
    considered.add(fact, fact)
    for (const { rule, pattern, place } of conditions.candidates(fact)) {
      const bindings = match(pattern, fact, {})
      if (bindings) complete(rule, withFact([], place, fact), bindings, 0)
    }
  }
  return conclusions
}

function withFact(facts: Fact[], place: number, fact: Fact): Fact[] {
  const copy = facts.slice()
  copy[place] = fact
  return copy
}
