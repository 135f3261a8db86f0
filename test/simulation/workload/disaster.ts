// What the rules make an exception for: a disk that never returns, or returns as an old backup.
import { liveCopiesOf } from '../rules/ownership.ts'
import type { Referee } from '../rules/referee.ts'
import { isAwaited } from '../rules/rest.ts'
import type { Backup, Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import type { Operator } from './operator.ts'

export type DisasterKind = 'loss' | 'restore'

export class Disaster {
  private backup: Backup | undefined
  private hasStruck = false
  /** The agents of which the victim's disk knows more than its backup does. */
  private readonly visitors = new Set<string>()

  constructor(
    private readonly world: World,
    private readonly referee: Referee,
    private readonly operator: Operator,
    private readonly victim: Machine,
  ) {}

  schedule(kind: DisasterKind, withinMs: number): void {
    const { random, timeline } = this.world
    const fromMs = random.spread(5, withinMs / 3)
    timeline.after(fromMs, () => {
      if (kind === 'restore') this.backUp()
      this.world.on('sent', ({ from, to, channel }) => {
        const isHandOver = channel === 'migrate' && [from, to].includes(this.victim)
        if (!isHandOver || !random.chance(0.08)) return
        timeline.after(random.spread(0.05, 30), () => this.strike())
      })
    })
    timeline.after(random.between(fromMs + 1, withinMs - 1), () => this.strike())
    // The owner cannot tell a lost machine from one that is cut off, and may well be wrong.
    for (let left = kind === 'loss' ? 3 : 0; left > 0; left--) {
      timeline.after(random.fraction() * withinMs, () => {
        const agent = random.pick(this.referee.history.all())
        if (agent) this.operator.recover(agent)
      })
    }
  }

  /** Recovers each agent that its home still lists, and that runs nowhere. */
  recoverTheLost(): void {
    const { world } = this
    for (const agent of this.referee.history.all()) {
      const isLost = liveCopiesOf(world, agent.id).length === 0 && isAwaited(world, agent)
      if (isLost) this.operator.recover(agent)
    }
  }

  private backUp(): void {
    this.backup = this.victim.backUp()
    const noteVisitors = () => {
      for (const id of this.victim.disk.keysIn('resident')) this.visitors.add(id)
    }
    noteVisitors()
    this.world.on('synced', (machine, changes) => {
      if (machine !== this.victim) return
      for (const key of changes.keys()) {
        if (key.startsWith('resident/')) this.visitors.add(key.slice('resident/'.length))
      }
    })
  }

  private strike(): void {
    const { victim, referee, backup } = this
    if (this.hasStruck) return
    this.hasStruck = true
    victim.crash()
    for (const id of victim.disk.keysIn('resident')) this.visitors.add(id)
    for (const agent of referee.history.all()) {
      agent.excused ||= this.visitors.has(agent.id) || agent.home === victim.name
    }
    this.operator.users.get(victim)!.excused = true
    victim.replaceDisk(backup)
    if (backup)
      this.world.timeline.after(this.world.random.spread(50, 10_000), () => victim.start())
    else referee.gone = victim
  }
}
