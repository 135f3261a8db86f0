import type { Bounds, Parts } from './peer.ts'
import { type PromiseName, promises } from './promises.ts'
import { type Move, tell } from './story.ts'
import { events, keyOf, type Pair, World } from './world.ts'

interface Visit extends Partial<Move> {
  pair: Pair
  from?: Visit
}

export interface Outcome {
  states: number
  steps: number
  /** The most steps that any state is from the start. */
  depth: number
  notes: Set<string>
  /** A shortest way to a state in which a promise is broken. */
  counterexample?: string
}

function movesTo(last: Visit): Move[] {
  const moves: Move[] = []
  for (let visit = last; visit.from; visit = visit.from) moves.unshift(visit as Move)
  return moves
}

/** Visits every reachable state, breadth first, until one of them breaks a promise. */
export function walk(
  parts: Parts,
  bounds: Bounds,
  checked = Object.keys(promises) as PromiseName[],
): Outcome {
  const world = new World(parts, bounds)
  const checks = checked.map(name => ({ name, holds: promises[name](world) }))
  const ownEvents = Object.values(events)
  const queue: Visit[] = [{ pair: world.start() }]
  const seen = new Set([keyOf(queue[0].pair)])
  let steps = 0
  const outcomeAt = (visit: Visit): Outcome => ({
    states: seen.size,
    steps,
    depth: movesTo(visit).length,
    notes: world.notes,
  })

  for (const from of queue) {
    const broken = checks.find(({ holds }) => !holds(from.pair))
    if (broken) {
      const counterexample = `Broken: ${broken.name}.\n${tell(world, movesTo(from))}`
      return { ...outcomeAt(from), counterexample }
    }
    for (const side of [0, 1]) {
      for (const event of [...ownEvents, ...from.pair[1 - side].deliveries]) {
        const pair = world.step(from.pair, side, event)
        steps++
        if (pair === from.pair || seen.has(keyOf(pair))) continue
        seen.add(keyOf(pair))
        queue.push({ pair, from, side, event })
      }
    }
  }
  return outcomeAt(queue.at(-1)!)
}
