import { z } from 'zod'
import type { Match } from '../../../../agents/apps/packages/formats/search.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { PackagesParts } from '../parts.ts'
import { hasSay } from '../warehouse/trust.ts'
import { foundSchema } from './finding.ts'
import { updateSchema } from './summary.ts'

/** Anyone may read this peer's own summary, as far as their level sees. What it knows of others is for its owner's agents. */
export function directoryService({ host, warehouse, library, news }: PackagesParts): HostService {
  return {
    changes: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      run: ([digest], { level }) => news.changesFor(level, digest),
    }),
    distrusted: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, { level, loweredBy }) => (level === 'guest' ? loweredBy : undefined),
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
      args: z.tuple([foundSchema, z.string()]),
      run([{ matches: all, work }, peer]) {
        // A source tree claims no name, so no reservation bears on it. A guest's is not the team's.
        const isTeams = hasSay(host, host.members.named(peer)?.key ?? '')
        const matches = all.filter(({ tree }) => tree === undefined || isTeams)
        const isAllowed = (match: Match): boolean =>
          match.tree !== undefined || library.offers(match)
        const withheld = matches
          .filter(match => !isAllowed(match))
          .map(({ name, version, addedBy }) => ({ name, version, addedBy }))
        return { matches: matches.filter(isAllowed), work, withheld }
      },
    }),
  }
}
