// Visits every state that a system can reach.

export interface System<State> {
  initial: State
  /** Equal for two states that are the same one. */
  keyOf(state: State): string
  /** Every action that can happen next, with the state that it leads to. */
  moves(state: State): [action: string, State][]
  /** Those who wait for an answer, as the bits of a number. */
  waiting(state: State): number
}

export interface Findings {
  states: number
  transitions: number
  /** The shortest way to a state in which nothing can happen. */
  deadlock?: string[]
  /** The shortest way to a state from which some waiting requester can never be answered. */
  starvation?: string[]
}

export function explore<State>(system: System<State>): Findings {
  const states = [system.initial]
  const numbers = new Map([[system.keyOf(system.initial), 0]])
  const sources: number[][] = [[]]
  const firstActions = ['']
  let transitions = 0
  let deadlock: number | undefined
  for (const [from, state] of states.entries()) {
    const seen = new Set<string>()
    for (const [action, next] of system.moves(state)) {
      const key = system.keyOf(next)
      if (!numbers.has(key)) {
        numbers.set(key, states.push(next) - 1)
        sources.push([])
        firstActions.push(action)
      }
      const to = numbers.get(key)!
      sources[to].push(from)
      seen.add(`${action} ${to}`)
    }
    transitions += seen.size
    if (seen.size === 0) deadlock ??= from
  }

  const wayTo = (state: number): string[] =>
    state === 0 ? [] : [...wayTo(sources[state][0]), firstActions[state]]
  const starved = firstStarved(states.map(system.waiting), sources)
  return {
    states: states.length,
    transitions,
    ...(deadlock !== undefined && { deadlock: wayTo(deadlock) }),
    ...(starved >= 0 && { starvation: wayTo(starved) }),
  }
}

/** Works backwards: whoever can be answered from a state can be from those that lead to it. */
function firstStarved(waiting: number[], sources: number[][]): number {
  const stuck = [...waiting]
  const changed = new Set(stuck.keys())
  for (const state of changed) {
    changed.delete(state)
    for (const source of sources[state]) {
      if ((stuck[source] & stuck[state]) === stuck[source]) continue
      stuck[source] &= stuck[state]
      changed.add(source)
    }
  }
  return stuck.findIndex(bits => bits !== 0)
}
