// What the rules make an exception for: a disk that never returns, or returns as an old backup
// or as an earlier copy of itself.
import { liveCopiesOf } from '../rules/ownership.ts'
import type { Referee } from '../rules/referee.ts'
import { isAwaited } from '../rules/rest.ts'
import type { Backup, Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import type { Operator } from './operator.ts'

export const disasterKinds = ['loss', 'restore', 'rollback'] as const

export type DisasterKind = (typeof disasterKinds)[number]

export class Disaster {
  private backup: Backup | undefined
  private hasStruck = false
  /** In a rollback, the members that are kept from seeing the history that will be lost. */
  private unaware: Machine[] | undefined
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
      if (kind === 'restore') this.keep(this.victim.backUp())
      if (kind === 'rollback') this.copyDisk()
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

  /** Of a stopped machine, or of one that goes on in the same start. */
  private copyDisk(): void {
    const { world, victim } = this
    const isStopped = victim.isUp && world.random.chance(0.4)
    if (isStopped) victim.crash()
    this.keep(victim.copyDisk())
    this.referee.rollbacks.noteCopied(victim)
    this.unaware = world.othersThan(victim).filter(() => world.random.chance(0.3))
    for (const other of this.unaware) world.network.cut(victim, other)
    if (isStopped) victim.start()
    this.useVictim(1000)
  }

  /** Each of the two histories has launches and mail of its own. */
  private useVictim(withinMs: number): void {
    const { world, operator, victim } = this
    const { random, timeline } = world
    if (random.chance(0.5))
      timeline.after(random.spread(5, withinMs), () => operator.launch(victim))
    for (let left = random.between(1, 3); left > 0; left--) {
      timeline.after(random.spread(5, withinMs), () => {
        const agent = this.referee.history.all().find(({ ended }) => !ended)
        if (agent) operator.write(victim, agent)
      })
    }
  }

  /** It may well run for a while among members that know no better. */
  private comeBack(unaware: Machine[]): void {
    const { world, victim } = this
    const { random, timeline, network } = world
    for (const other of world.othersThan(victim)) {
      if (unaware.includes(other)) network.mend(victim, other)
      else if (random.chance(0.6)) {
        network.cut(victim, other)
        timeline.after(random.spread(500, 15_000), () => network.mend(victim, other))
      }
    }
    timeline.after(random.spread(50, 1000), () => {
      victim.start()
      this.useVictim(1000)
    })
  }

  private keep(backup: Backup): void {
    this.backup = backup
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
    const { victim, referee, backup, unaware } = this
    if (this.hasStruck) return
    this.hasStruck = true
    victim.crash()
    for (const id of victim.disk.keysIn('resident')) this.visitors.add(id)
    for (const agent of referee.history.all()) {
      if (!this.visitors.has(agent.id) && agent.home !== victim.name) continue
      agent.excused = true
      if (unaware) agent.fork()
    }
    this.operator.users.get(victim)!.excused = true
    victim.replaceDisk(backup)
    if (unaware) {
      referee.history.forkedHome = victim.name
      this.comeBack(unaware)
    } else if (backup)
      this.world.timeline.after(this.world.random.spread(50, 10_000), () => victim.start())
    else referee.gone = victim
  }
}
