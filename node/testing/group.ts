import type { Fleet } from '../apps/fleet/fleet.ts'
import { checkedCodeOf, targetsSchema } from '../apps/fleet/operations/groups.ts'
import { launchInput, orderOf } from '../doors/api/operations/launch.ts'
import { newCodeInput } from '../doors/api/operations/upgrade.ts'
import { AreError } from '../errors.ts'
import type { Kernel } from '../kernel/kernel.ts'
import { idOf } from '../kernel/persistence/resident.ts'
import { checked } from './arguments.ts'
import { codeInput } from './code-input.ts'
import { shown } from './test-machine.ts'
import type { TestWorld } from './test-world.ts'
import type { GroupRunOptions, TestGroup, UpgradeOptions } from './types.ts'

export class Group implements TestGroup {
  constructor(
    private readonly world: TestWorld,
    private readonly group: string,
    private readonly call: <T>(work: (core: Kernel, fleet: Fleet) => Promise<T>) => Promise<T>,
  ) {}

  run(file: string | URL, { at = 'all', ...options }: GroupRunOptions = {}): Promise<string[]> {
    return this.call(async (core, fleet) => {
      const order = await orderOf(core, await codeInput(launchInput, file, options))
      const members = fleet.groups.run(this.group, order, checked('at', targetsSchema, at))
      return members.map(({ name }) => name)
    })
  }

  events(): Promise<unknown[]> {
    return this.call((_, { groups }) => {
      groups.membersOf(this.group)
      const events = groups.events.page(this.group, 0, Infinity)
      return Promise.all(events.map(({ value }) => shown(value)))
    })
  }

  upgrade(file: string | URL, options: UpgradeOptions = {}): Promise<void> {
    return this.call(async (core, fleet) => {
      const code = await checkedCodeOf(core, await codeInput(newCodeInput, file, options))
      const ids = fleet.groups.upgrade(this.group, code).map(idOf)
      await this.world.outcomeOf(fleet.pendingOrders.untilAnswered(ids))
      const refusals = ids.flatMap(id => fleet.pendingOrders.get(id)?.refusal ?? [])
      if (refusals.length > 0) throw new AreError('conflict', refusals.join('\n'))
    })
  }

  kill(): Promise<void> {
    return this.call(async (_, fleet) => {
      await this.world.outcomeOf(
        fleet.pendingOrders.untilAnswered(fleet.groups.kill(this.group).map(idOf)),
      )
    })
  }
}
