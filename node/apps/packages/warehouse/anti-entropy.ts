import type { Member } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import { warehouseLimits } from './limits.ts'

/** The other members that can be called now. */
export function connectedMembers({ members, calls }: AppHost): Member[] {
  return members.all().filter(({ key }) => key !== members.self.key && calls.canReach(key))
}

/** Calls `sync` for each connected member whenever one connects, and now and then, for ever. */
export function syncWithMembers(host: AppHost, sync: (member: Member) => Promise<unknown>): void {
  const busy = new Set<string>()
  host.tasks.detach(async () => {
    while (!host.tasks.stopped) {
      for (const member of connectedMembers(host).filter(({ key }) => !busy.has(key))) {
        busy.add(member.key)
        host.tasks.detach(async () => {
          await sync(member).finally(() => busy.delete(member.key))
        })
      }
      await host.signals.wait(['link'], warehouseLimits.resyncMs)
    }
  })
}
