import type { End, Pair } from '../graph/graph.ts'
import type { Term } from '../graph/terms.ts'
import type { Stream, Workspace } from './workspace.ts'

export type Relation = (subject: End, object: End) => Stream<Pair>

/** The ends of the relation's chains, each once. It can pause, since chains of data may be long. */
export function transitiveClosure(relation: Relation, workspace: Workspace): Relation {
  /** Breadth first, towards the pairs' `end`. */
  function* reachedFrom(start: Term, end: 0 | 1): Generator<Term | undefined> {
    const queue = [start]
    function* neighbours(): Stream<Term> {
      for (const term of queue) {
        for (const pair of end === 1 ? relation(term, undefined) : relation(undefined, term))
          yield pair?.[end]
        yield undefined
      }
    }
    for (const term of workspace.distinct(neighbours(), each => each)) {
      if (term && term !== start) queue.push(term)
      yield term
    }
  }

  /** Searches from both ends by turns, since in a tree one way is short and the other is not. */
  function* between(subject: Term, object: Term): Stream<Pair> {
    const backwards = reachedFrom(object, 0)
    try {
      for (const term of reachedFrom(subject, 1)) {
        const back = backwards.next()
        if (back.done) return
        if (term === object || back.value === subject) {
          yield [subject, object]
          return
        }
        yield undefined
      }
    } finally {
      backwards.return(undefined)
    }
  }

  return function* chains(subject, object): Stream<Pair> {
    if (subject && object) yield* between(subject, object)
    else if (subject) for (const to of reachedFrom(subject, 1)) yield to ? [subject, to] : undefined
    else if (object) for (const to of reachedFrom(object, 0)) yield to ? [to, object] : undefined
    else {
      for (const link of workspace.distinct(relation(undefined, undefined), pair => pair[0])) {
        if (link) yield* chains(link[0], undefined)
        else yield undefined
      }
    }
  }
}
