import { z } from 'zod'
import type { Match } from '../../../../agents/apps/packages/formats/search.ts'
import type { SummaryUpdate } from '../../../../agents/apps/packages/sdk/search.ts'
import type { Kernel } from '../../../kernel/kernel.ts'
import { defineMethod, type HostService } from '../../../kernel/management/services.ts'
import type { Notices } from '../../../network/mesh.ts'
import { connectedMembers } from '../warehouse/retelling.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { foundSchema } from './finding.ts'
import type { Library } from './library.ts'
import { libraryLimits } from './limits.ts'
import { DirectoryNews } from './news.ts'
import { Stirrings } from './stirrings.ts'
import { OwnSummary, updateSchema } from './summary.ts'

interface Parts {
  core: Kernel
  warehouse: Warehouse
  library: Library
  gossip: Notices
  halted: AbortSignal
}

/** Anyone may read this peer's own summary. What it knows of others is for its owner's agents. */
export function directoryService(parts: Parts): HostService {
  const { core, warehouse, library, gossip } = parts
  const own = new OwnSummary(warehouse)
  const stirrings = new Stirrings(core, warehouse)
  new DirectoryNews({ ...parts, own, stirrings })
  const peerAndUpdate = z.tuple([z.string(), updateSchema])

  async function nextNotice(
    agent: string,
    digest: string,
    signal: AbortSignal,
  ): Promise<SummaryUpdate & { mailTo: string[] }> {
    for (;;) {
      const { hasLinked } = await stirrings.next(agent, signal)
      const update = own.changesSince(digest, libraryLimits.noticeChars)
      // A warehouse that has never held anything is what the others assume.
      const isNews = digest === '' ? warehouse.count() > 0 : hasLinked || update.digest !== digest
      if (!isNews) continue
      const outOfEarshot = connectedMembers(core).filter(({ key }) => !gossip.reaches(key))
      return { ...update, mailTo: outOfEarshot.map(({ name }) => name) }
    }
  }

  return {
    changes: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      run: ([digest]) => own.changesSince(digest, libraryLimits.updateChars),
    }),
    watch: defineMethod({
      kind: 'job',
      level: 'owner',
      args: z.tuple([z.string()]),
      run: ([digest], { agent }, signal) => nextNotice(agent, digest, signal),
    }),
    summaries: defineMethod({
      kind: 'read',
      level: 'owner',
      args: z.tuple([]),
      run: () => library.summaries(),
    }),
    holders: defineMethod({
      kind: 'read',
      level: 'owner',
      args: z.tuple([z.string()]),
      run: ([name]) =>
        [
          ...warehouse.versions(name).map(held => ({ ...held, peer: core.members.self.name })),
          ...library.lookUp()(name),
        ].map(({ peer, version }) => {
          const member = core.members.named(peer)
          return {
            peer,
            version,
            reachable: member !== undefined && core.calls.canReach(member.key),
          }
        }),
    }),
    completes: defineMethod({
      kind: 'read',
      level: 'owner',
      args: peerAndUpdate,
      run: ([peer, update]) => library.completes(peer, update),
    }),
    record: defineMethod({
      kind: 'write',
      level: 'owner',
      args: peerAndUpdate,
      run: ([peer, update]) => library.record(peer, update),
    }),
    screen: defineMethod({
      kind: 'read',
      level: 'owner',
      args: z.tuple([foundSchema]),
      run([{ matches, work }]) {
        const isAllowed = ({ name, addedBy }: Match): boolean => library.isAllowed(name, addedBy)
        const withheld = matches
          .filter(match => !isAllowed(match))
          .map(({ name, version, addedBy }) => ({ name, version, addedBy }))
        return { matches: matches.filter(isAllowed), work, withheld }
      },
    }),
  }
}
