import type { End } from '../graph/graph.ts'
import { isBlank, type Term, type Triple } from '../graph/terms.ts'
import type { Entailed } from './entailed.ts'
import type { Stream } from './workspace.ts'

export type Solution = ReadonlyMap<Term, Term>

/** A blank node in a pattern is a variable that no answer shows. */
export const isVariable = (term: Term): boolean => term.startsWith('?') || isBlank(term)

/** Every way to extend `known` so that all the patterns hold. The narrowest pattern goes first. */
export function* join(entailed: Entailed, patterns: Triple[], known: Solution): Stream<Solution> {
  const pattern = narrowest(entailed, patterns, known)
  if (!pattern) {
    yield known
    return
  }
  const rest = patterns.filter(other => other !== pattern)
  for (const triple of entailed.triples(...filledIn(pattern, known))) {
    const extended = triple && bind(pattern, triple, known)
    if (extended && rest.length > 0) yield* join(entailed, rest, extended)
    yield rest.length > 0 ? undefined : extended
  }
}

/** Extends each solution by the patterns where they hold, and keeps it as it is elsewhere. */
export function* joinWherePossible(
  entailed: Entailed,
  solutions: Stream<Solution>,
  patterns: Triple[],
): Stream<Solution> {
  for (const solution of solutions) {
    let isExtended = false
    for (const extended of solution ? join(entailed, patterns, solution) : []) {
      isExtended ||= extended !== undefined
      yield extended
    }
    if (!isExtended) yield solution
  }
}

function narrowest(entailed: Entailed, patterns: Triple[], known: Solution): Triple | undefined {
  if (patterns.length <= 1) return patterns[0]
  const counts = patterns.map(pattern => entailed.estimate(...filledIn(pattern, known)))
  return patterns[counts.indexOf(Math.min(...counts))]
}

function filledIn([subject, predicate, object]: Triple, known: Solution): [End, End, End] {
  const end = (term: Term): End => (isVariable(term) ? known.get(term) : term)
  return [end(subject), end(predicate), end(object)]
}

function bind(pattern: Triple, triple: Triple, known: Solution): Solution | undefined {
  const extended = new Map(known)
  for (const place of [0, 1, 2] as const) {
    if (!isVariable(pattern[place])) continue
    // One variable may stand twice in a pattern.
    if ((extended.get(pattern[place]) ?? triple[place]) !== triple[place]) return undefined
    extended.set(pattern[place], triple[place])
  }
  return extended
}
