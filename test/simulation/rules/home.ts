// What an agent's home must hold: every event in order and without a gap, and the outcome.
import { idOf } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import type { Biography, History } from './history.ts'

export class HomeRules {
  private readonly eventsHome = new Map<Biography, number>()
  private readonly outcomesHome = new Set<Biography>()

  constructor(
    private readonly world: World,
    private readonly history: History,
  ) {}

  /** `key` is that of an event record that has just been synced. */
  checkEvent(home: Machine, key: string): void {
    const docked = home.disk.record(`docked/${key.slice('event/'.length, key.indexOf('\0'))}`)
    const agent = this.history.of(idOf(docked))
    const { id, value } = home.disk.record(key)
    const count = this.eventsHome.get(agent) ?? 0
    this.eventsHome.set(agent, count + 1)
    const isRight = agent.excused
      ? agent.emitted.includes(value)
      : value === agent.emitted[count] && id === docked.eventsBefore + count + 1
    if (!isRight) this.world.fail(`Events: number ${id} of ${agent.name} is not the next one.`)
  }

  checkOutcome(home: Machine, name: string): void {
    const agent = this.history.of(idOf(home.disk.record(`docked/${name}`)))
    agent.ended = true
    this.outcomesHome.add(agent)
    if (!agent.excused && home.disk.record(`outcome/${name}`).result !== agent.result) {
      this.world.fail(`The outcome of ${name} at its home is not what it finished with.`)
    }
  }

  /** What has yet to happen. */
  *outstanding(): Iterable<string> {
    for (const agent of this.history.all()) {
      // The home forgets an agent whose name passes on, which may be within the same batch.
      if (agent.excused || this.history.bearersOf(agent.name).at(-1) !== agent) continue
      const missing = agent.emitted.length - (this.eventsHome.get(agent) ?? 0)
      if (missing > 0) yield `${missing} events of ${agent.name} are not home`
      if (agent.ended && !this.outcomesHome.has(agent)) yield `${agent.name} has no outcome`
    }
  }
}
