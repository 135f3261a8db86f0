// Rule 2: a turn is atomic. Each starts from the one before, and each timer and `go` ends once.
import type { TurnEvent } from '../../../agents/formats/turn.ts'
import type { World } from '../world/world.ts'
import { type Biography, type Committed, childOf, type History } from './history.ts'

interface Timer {
  agent: Biography
  id: number
  firedIn: Set<number>
  cancelled: boolean
}

export class TurnRules {
  /** By their data, which the workload makes unique. */
  private readonly timers = new Map<string, Timer>()
  private readonly goals = new Map<Biography, string>()

  constructor(
    private readonly world: World,
    private readonly history: History,
  ) {}

  check(turn: Committed): void {
    const { agent, input, state, fresh } = turn
    const isInLine =
      !agent.forked && (agent.states.has(input.epoch) || input.epoch === 0)
        ? input.state === agent.states.get(input.epoch)
        : agent.pastStates.has(input.state)
    if (!isInLine) this.world.fail(`Atomic turns: ${agent.name} ran from a stale state.`)
    if (agent.ended && !agent.excused) this.world.fail(`${agent.name} ran after its end.`)
    agent.states.set(input.epoch, state)
    agent.pastStates.add(state)
    if (fresh) this.checkEvent(turn, fresh)
    this.noteEffects(turn)
  }

  /** What has yet to happen. */
  *outstanding(): Iterable<string> {
    for (const { agent, id, firedIn, cancelled } of this.timers.values()) {
      if (agent.ended || agent.excused || cancelled || firedIn.size > 0) continue
      yield `timer ${id} of ${agent.name} has not fired`
    }
  }

  private checkEvent({ agent, input }: Committed, event: TurnEvent): void {
    if (event.kind === 'arrival' && !agent.excused) {
      if (this.goals.get(agent) !== input.here) {
        this.world.fail(`${agent.name} arrived at ${input.here}, where it was not going.`)
      }
      this.goals.delete(agent)
    }
    if (event.kind !== 'timer' || event.method === 'pulse') return
    const timer = this.timers.get(event.data)
    const isRepeat = timer?.firedIn.has(input.epoch) && !agent.forked
    if (!timer || isRepeat || (timer.cancelled && !agent.excused)) {
      this.world.fail(`Timers: ${agent.name} got a timer that was not pending.`)
    }
    timer?.firedIn.add(input.epoch)
  }

  private noteEffects({ agent, input, effects }: Committed): void {
    if (input.event.kind === 'end') agent.ended = true
    for (const effect of effects) {
      if (effect.kind === 'after') {
        this.timers.set(effect.data, { agent, id: effect.id, firedIn: new Set(), cancelled: false })
      } else if (effect.kind === 'cancel') {
        for (const timer of this.timers.values()) {
          if (timer.agent === agent && timer.id === effect.id) timer.cancelled = true
        }
      } else if (effect.kind === 'go') this.goals.set(agent, effect.peer)
      else if (effect.kind === 'emit') agent.emitted.push(effect.value)
      else if (effect.kind === 'spawn') {
        const child = this.history.of(childOf(input, effect))
        if (agent.forked) child.fork()
      } else if (effect.kind === 'fail') agent.ended = true
      else if (effect.kind === 'finish') {
        agent.ended = true
        agent.result = effect.result
      }
    }
  }
}
