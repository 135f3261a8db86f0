import { z } from 'zod'
import type { Match } from '../../../../agents/apps/packages/formats/search.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { Notices } from '../../../network/mesh.ts'
import type { AppHost } from '../../app-host.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { DebouncedChanges } from './debounce.ts'
import { foundSchema } from './finding.ts'
import type { Library } from './library.ts'
import { libraryLimits } from './limits.ts'
import { DirectoryNews } from './news.ts'
import { OwnSummary, updateSchema } from './summary.ts'

interface Parts {
  host: AppHost
  warehouse: Warehouse
  library: Library
  gossip: Notices
  halted: AbortSignal
}

/** Anyone may read this peer's own summary. What it knows of others is for its owner's agents. */
export function directoryService(parts: Parts): HostService {
  const { host, warehouse, library } = parts
  const own = new OwnSummary(warehouse)
  new DirectoryNews({ ...parts, own, changes: new DebouncedChanges(warehouse) })

  return {
    changes: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      run: ([digest]) => own.changesSince(digest, libraryLimits.updateChars),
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
          ...warehouse.versions(name).map(held => ({ ...held, peer: host.members.self.name })),
          ...library.lookUp()(name),
        ].map(({ peer, version }) => {
          const member = host.members.named(peer)
          return {
            peer,
            version,
            reachable: member !== undefined && host.calls.canReach(member.key),
          }
        }),
    }),
    record: defineMethod({
      kind: 'write',
      level: 'owner',
      args: z.tuple([z.string(), updateSchema]),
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
