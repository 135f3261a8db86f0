// Finds the values of an ask's variables for which all of its questions hold.
import {
  type Entity,
  entityKey,
  isGround,
  leavesOf,
  membersOf,
  partsOf,
  plain,
  type Statement,
  type Variable,
} from './entity.ts'
import { TaclError } from './error.ts'
import { distinct, isTransitive, type Knowledge } from './knowledge.ts'
import { taclLimits } from './limits.ts'
import { singleFacts } from './utterance.ts'
import { asValue, builtInTerms, singleAttributes } from './vocabulary.ts'

/** By the variables' keys. */
export type Solution = ReadonlyMap<string, Entity>

type Solutions = Generator<Solution>

export function namedVariables(entities: Entity[]): Variable[] {
  return entities
    .flatMap(leavesOf)
    .filter((leaf): leaf is Variable => leaf.kind === 'variable' && leaf.name !== '')
}

/** Each once. An ask without named variables has one empty solution if it holds. */
export function solve(knowledge: Knowledge, asked: Entity[]): Solution[] {
  const goals: Entity[] = []
  for (const entity of asked) {
    goals.push(...singleFacts(knowledge.aliases.normal(entity)))
    if (goals.length > taclLimits.goals)
      throw new TaclError(`A message may ask ${taclLimits.goals} things at once.`, entity.at)
  }
  const variables = distinct(namedVariables(asked)).map(entityKey)
  const found = new Map<string, Solution>()
  let chars = 0
  for (const solution of new Search(knowledge, goals).all(goals, new Map())) {
    const key = variables.map(variable => entityKey(solution.get(variable) as Entity)).join('\r')
    knowledge.spend(key.length >> 6)
    if (found.has(key)) continue
    found.set(key, solution)
    if (variables.length === 0) break
    chars += key.length
    if (found.size > taclLimits.answers || chars > taclLimits.answersChars) throw tooManyAnswers()
  }
  return [...found.values()]
}

export function tooManyAnswers(): TaclError {
  const { answers, answersChars } = taclLimits
  return new TaclError(
    `That has over ${answers} answers or ${answersChars} characters. Ask for less.`,
  )
}

class Search {
  /** Variables that join two questions. */
  private readonly shared = new Set<string>()
  private readonly variables: Map<Entity, string[]>

  constructor(
    private readonly knowledge: Knowledge,
    goals: Entity[],
  ) {
    this.variables = new Map(goals.map(goal => [goal, namedVariables([goal]).map(entityKey)]))
    const seen = new Set<string>()
    const statements = goals.filter(goal => goal.kind === 'statement')
    for (const key of namedVariables(statements).map(entityKey))
      (seen.has(key) ? this.shared : seen).add(key)
  }

  *all(goals: Entity[], known: Solution): Solutions {
    this.knowledge.spend(goals.length)
    const ranks = goals.map(goal => openness(goal, known))
    const index = ranks.indexOf(Math.min(...ranks))
    const goal = goals[index]
    if (!goal) return yield known
    const rest = goals.toSpliced(index, 1)
    const bindsNothing = this.variables.get(goal)?.every(variable => known.has(variable))
    for (const solution of this.one(goal, known)) {
      yield* this.all(rest, solution)
      if (bindsNothing) return
    }
  }

  private *one(goal: Entity, known: Solution): Solutions {
    const { knowledge } = this
    if (goal.kind === 'statement') {
      const relation = resolved(goal.relation, known)
      if (relation.kind !== 'variable')
        return yield* this.related(goal, knowledge.aliases.meaningOf(relation), known)
      for (const name of knowledge.relationNames())
        for (const solution of this.match(relation, name, known))
          yield* this.related(goal, entityKey(name), solution)
    } else if (resolved(goal, known).kind === 'variable') {
      for (const term of knowledge.terms()) yield* this.match(goal, term, known)
    } else if (
      goal.kind === 'variable' ||
      knowledge.termLike(goal) ||
      builtInTerms.has(entityKey(goal))
    ) {
      yield known
    }
  }

  private *related(goal: Statement, relation: string, known: Solution): Solutions {
    const { knowledge } = this
    const subject = resolved(goal.subject, known)
    const object = resolved(goal.object, known)
    const isNamed = subject.kind === 'term'
    if (!isNamed && object.kind === 'term' && isTransitive(relation)) {
      for (const found of knowledge.leadingTo(relation, object))
        yield* this.match(subject, found, known)
      return
    }
    const term = object.kind === 'term' ? object : undefined
    for (const candidate of isNamed ? [subject] : knowledge.candidates(relation, term)) {
      for (const solution of this.match(subject, candidate, known)) {
        for (const held of this.objectsOf(candidate, relation, object))
          yield* this.match(object, held, solution)
      }
    }
  }

  /** What holds for the subject, in each of the forms that the pattern may be looking for. */
  private objectsOf(subject: Entity, relation: string, pattern: Entity): Entity[] {
    const objects = this.knowledge.holding(subject, relation).map(({ object }) => object)
    if (relation === 'be' && singleAttributes.has(entityKey(subject))) {
      const given = this.knowledge.statedOf('have', subject).map(({ object }) => asValue(object))
      return [...objects, ...given.flatMap(said => said?.value ?? [])]
    }
    // A variable takes an and-join whole, unless another question is about its deliverables.
    if (pattern.kind === 'variable' && !this.shared.has(entityKey(pattern))) return objects
    return objects.flatMap(object => {
      const said = relation === 'have' ? asValue(object) : undefined
      if (said) return [object, said.attribute, said.value]
      this.knowledge.spend(membersOf(object).length - 1)
      if (pattern.kind === 'context' && object.kind === 'context') return [object]
      return pattern.kind === 'context' ? [{ kind: 'context', items: [object] }] : membersOf(object)
    })
  }

  private *match(given: Entity, entity: Entity, known: Solution): Solutions {
    this.knowledge.spend()
    if (given.kind === 'variable') {
      const value = known.get(entityKey(given))
      if (value ? entityKey(value) === entityKey(entity) : given.name === '') yield known
      else if (!value) {
        this.knowledge.spend(known.size >> 2)
        yield new Map(known).set(entityKey(given), entity)
      }
    } else if (given.kind === 'term') {
      if (entityKey(given) === entityKey(entity)) yield known
    } else if (given.kind === entity.kind) {
      const parts = partsOf(entity)
      // A context matches any that has all of its items, in whatever order.
      const choices = (index: number): Entity[] =>
        given.kind === 'context' ? parts : parts.slice(index, index + 1)
      let solutions = [known]
      for (const [index, part] of partsOf(given).entries()) {
        solutions = solutions.flatMap(solution =>
          choices(index).flatMap(choice => [...this.match(part, choice, solution)]),
        )
        if (solutions.length === 0) return
      }
      yield* solutions
    }
  }
}

function resolved(entity: Entity, known: Solution): Entity {
  return (entity.kind === 'variable' && known.get(entityKey(entity))) || entity
}

export function filledIn(entity: Entity, solution: Solution): Entity {
  return isGround(entity) ? entity : plain(entity, variable => solution.get(entityKey(variable)))
}

/** The question with the least left open goes first. */
function openness(goal: Entity, known: Solution): number {
  const isOpen = (part: Entity): boolean => resolved(part, known).kind !== 'term'
  if (goal.kind !== 'statement') return isOpen(goal) ? 9 : 0
  return (
    2 * Number(isOpen(goal.subject)) + Number(isOpen(goal.object)) + Number(isOpen(goal.relation))
  )
}
