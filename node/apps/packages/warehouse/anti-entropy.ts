import type { Kernel } from '../../../kernel/kernel.ts'
import type { Member } from '../../../network/membership/members.ts'
import { warehouseLimits } from './limits.ts'

/** The other members that can be called now. */
export function connectedMembers({ members, calls }: Kernel): Member[] {
  return members.all().filter(({ key }) => key !== members.self.key && calls.canReach(key))
}

/** Calls `sync` for each connected member whenever one connects, and now and then, for ever. */
export function syncWithMembers(core: Kernel, sync: (member: Member) => Promise<unknown>): void {
  const busy = new Set<string>()
  core.tasks.detach(async () => {
    while (!core.tasks.stopped) {
      for (const member of connectedMembers(core).filter(({ key }) => !busy.has(key))) {
        busy.add(member.key)
        core.tasks.detach(async () => {
          await sync(member).finally(() => busy.delete(member.key))
        })
      }
      await core.signals.wait(['link'], warehouseLimits.resyncMs)
    }
  })
}
