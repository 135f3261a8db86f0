export type Atom = string | number | boolean | null

/** Such as `['motor', 'yes']` or `['parent', 'ann', 'bob']`. In a rule or a goal, `'?x'` is a variable. */
export type Fact = readonly Atom[]

export type Comparison = readonly [Atom, '=' | '!=' | '<' | '<=' | '>' | '>=', Atom]

/** If all of `when` are facts and all of `where` hold, then `conclude` is a fact. */
export interface Rule {
  /** The default is its place in the list, as in `rule 3`. */
  name?: string
  when: readonly Fact[]
  where?: readonly Comparison[]
  conclude: Fact
}

/** Plain data, so an agent can keep it in its state, or mail it. */
export interface RuleBase {
  facts: readonly Fact[]
  rules: readonly Rule[]
}

/** A deduced fact with its reason. Each of `because` is a given fact or an earlier conclusion. */
export interface Conclusion {
  fact: Fact
  rule: string
  because: Fact[]
}

type Variable = `?${string}`
export type Bindings = Readonly<Record<Variable, Atom>>
/** A fact with gaps. */
export type Outline = readonly (Atom | undefined)[]

const comparators = {
  '=': (left: Atom, right: Atom) => left === right,
  '!=': (left: Atom, right: Atom) => left !== right,
  '<': (left: Atom, right: Atom) => isBelow(left, right),
  '>': (left: Atom, right: Atom) => isBelow(right, left),
  '<=': (left: Atom, right: Atom) => left === right || isBelow(left, right),
  '>=': (left: Atom, right: Atom) => left === right || isBelow(right, left),
}

export function isVariable(atom: Atom): atom is Variable {
  return typeof atom === 'string' && atom[0] === '?' && atom.length > 1
}

export function outlineOf(pattern: Fact, bindings: Bindings): Outline {
  return pattern.map(atom => (isVariable(atom) ? bindings[atom] : atom))
}

/** Binds the pattern's variables so that it fits, if it can. */
export function match(pattern: Fact, outline: Outline, known: Bindings): Bindings | undefined {
  if (pattern.length !== outline.length) return undefined
  const bindings = { ...known }
  for (let place = 0; place < pattern.length; place++) {
    const atom = pattern[place] as Atom
    const value = outline[place]
    if (value === undefined) continue
    const wanted = isVariable(atom) ? bindings[atom] : atom
    if (wanted === undefined) bindings[atom as Variable] = value
    else if (wanted !== value) return undefined
  }
  return bindings
}

/** For bindings that fit all of `when`. */
export function conclusionOf(
  rule: Required<Rule>,
  bindings: Bindings,
  because: Fact[],
): Conclusion | undefined {
  const holds = rule.where.every(([left, comparator, right]) => {
    const [one, other] = outlineOf([left, right], bindings) as [Atom, Atom]
    return comparators[comparator](one, other)
  })
  if (!holds) return undefined
  return { fact: outlineOf(rule.conclude, bindings) as Fact, rule: rule.name, because }
}

export function checkedRules({ facts, rules }: RuleBase): Required<Rule>[] {
  if (!Array.isArray(facts) || !Array.isArray(rules))
    throw new TypeError('Give the facts and the rules as {facts: [...], rules: [...]}.')
  for (const [index, fact] of facts.entries()) checkFact(fact, `facts[${index}]`)
  return rules.map(checkedRule)
}

export function checkFact(fact: unknown, label: string): void {
  if (Array.isArray(fact) && fact.length > 0 && Array.from(fact).every(isAtom)) return
  throw new TypeError(
    `${label} must be a list of texts, finite numbers, booleans or nulls, such as ['motor', 'yes'].`,
  )
}

function checkedRule(rule: Rule, index: number): Required<Rule> {
  const { name = `rule ${index + 1}`, when, where = [], conclude, ...rest }: Rule = Object(rule)
  const label = `rules[${index}]`
  if (!Array.isArray(when) || !Array.isArray(where) || Object.keys(rest).length > 0)
    throw new TypeError(`${label} must be {name?, when: [facts], where?: [comparisons], conclude}.`)
  for (const [place, pattern] of when.entries()) checkFact(pattern, `${label}.when[${place}]`)
  checkFact(conclude, `${label}.conclude`)
  for (const [place, test] of where.entries()) {
    checkFact(test, `${label}.where[${place}]`)
    if (test.length === 3 && Object.hasOwn(comparators, test[1])) continue
    const known = Object.keys(comparators).join(' ')
    throw new TypeError(
      `${label}.where[${place}] must be like ['?n', '>', 2], with one of ${known}.`,
    )
  }
  const bound = new Set(when.flat())
  const loose = [...conclude, ...where.flat()].find(atom => isVariable(atom) && !bound.has(atom))
  if (loose) throw new TypeError(`${label} uses ${loose}, but nothing in its \`when\` binds it.`)
  return { name, when, where, conclude }
}

function isAtom(value: unknown): boolean {
  return value === null || Number.isFinite(value) || ['string', 'boolean'].includes(typeof value)
}

/** Only two numbers or two texts have an order. */
function isBelow(left: Atom, right: Atom): boolean {
  if (typeof left === 'number') return typeof right === 'number' && left < right
  return typeof left === 'string' && typeof right === 'string' && left < right
}
