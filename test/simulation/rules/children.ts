// A parent that gave `onEnd` hears of its child's end once, and hears the truth.
import { nameOf } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import { type Biography, type Committed, childOf, type History } from './history.ts'

interface Awaited {
  parent: Biography
  child: Biography
  /** The parent's epochs in which its method was called. */
  heardIn: Set<number>
}

export class ChildRules {
  private readonly awaited = new Map<string, Awaited>()

  constructor(
    private readonly world: World,
    private readonly history: History,
  ) {}

  check({ agent, input, effects, fresh }: Committed): void {
    if (fresh?.kind === 'child') {
      const { parent, child, heardIn } = this.awaited.get(fresh.child) ?? {}
      if (parent !== agent || !child || !heardIn || (heardIn.has(input.epoch) && !agent.forked)) {
        this.world.fail(`Ends once: ${agent.name} was not waiting for the end of ${fresh.child}.`)
        return
      }
      heardIn.add(input.epoch)
      const isTrue = child.result === (fresh.hasFailed ? undefined : fresh.data)
      if (!isTrue && !child.excused && !parent.excused)
        this.world.fail(`True ends: ${agent.name} was told what ${child.name} did not end with.`)
    }
    for (const effect of effects) {
      if (effect.kind !== 'spawn' || effect.onEnd === undefined) continue
      const child = this.history.of(childOf(input, effect))
      this.awaited.set(child.name, { parent: agent, child, heardIn: new Set() })
    }
  }

  /** What has yet to happen. `gone` is a machine that will never be back. */
  *outstanding(gone?: Machine): Iterable<string> {
    for (const { parent, child, heardIn } of this.awaited.values()) {
      // A child that ends without a turn is known to have ended only once its batch has been read.
      if (heardIn.size > 0 && !child.ended && !child.excused && !parent.excused)
        yield `${parent.name} was told of the end of ${child.name}, which lives`
      const home = this.world.machine(child.home).disk
      // A copy of the parent may be from before the spawn, or from after the end.
      const isWaiting = parent.excused
        ? this.world.machines.some(({ disk }) =>
            disk.entries.has(`question/${parent.id}\0are-child-${child.name}`),
          )
        : !parent.ended && heardIn.size === 0
      // A child whose last mail went down with a disk is made up for once that peer is revoked.
      const lastHost = home.record(`position/${child.name}`)?.peer
      const isOwed =
        home.entries.has(`outcome/${child.name}`) &&
        !(child.excused && (!gone || lastHost === gone.key))
      // The end may have been read by the copy of the parent that was then dropped.
      if (isWaiting && isOwed && !parent.forked)
        yield `${nameOf(parent.id)} has not heard of the end of ${child.name}`
    }
  }
}
