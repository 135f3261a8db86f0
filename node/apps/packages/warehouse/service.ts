import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { searchLimits } from '../../../../agents/apps/packages/formats/search.ts'
import type { PackageInfo } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { levelSchema } from '../../../kernel/security/policy.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { PackagesParts } from '../parts.ts'
import { isTree } from '../source/tree.ts'
import { idOf, originOf } from './component.ts'
import { verifyTarball } from './unpack.ts'

export function infoOf(component: PackageInfo): PackageInfo {
  const { name, version, description, keywords, license, author, filesHash } = component
  return { name, version, description, keywords, license, author, filesHash }
}

/** The warehouse as agents see it. Guests read its mirrored packages; only its owner's agents change it. */
export function warehouseService({
  warehouse,
  warehouseFor,
  searchableFor,
  exchange,
  news,
}: PackagesParts): HostService {
  const nameAndVersion = z.tuple([z.string(), z.string().optional()])
  return {
    count: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, { level }) => warehouseFor(level).count(),
    }),
    list: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, { level }) => warehouseFor(level).list().map(infoOf),
    }),
    versions: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      run: ([name], { level }) => warehouseFor(level).versions(name).map(infoOf),
    }),
    search: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([
        z.string(),
        z.int().min(1).max(searchLimits.namesPerPeer).optional(),
        z.array(z.string()).max(searchLimits.namesPerPeer).optional(),
        levelSchema.optional(),
      ]),
      run: ([words, limit = searchLimits.ranked, names, onBehalfOf], { level }) =>
        searchableFor(onBehalfOf === 'guest' ? onBehalfOf : level).search(words, limit, names),
    }),
    scores: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      // An audit must not lose the older versions.
      run: ([words], { level }) =>
        searchableFor(level)
          .scores(words)
          .map(({ name, version, score }) => ({ name, version, score })),
    }),
    indexState: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, { level }) => searchableFor(level).indexState(),
    }),
    awaitIndex: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([z.number().min(0).max(searchLimits.indexWaitMs)]),
      run: ([withinMs], { level }, signal) => searchableFor(level).awaitIndex(withinMs, signal),
    }),
    describe: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([
        z.array(z.object({ name: z.string(), version: z.string() })).max(searchLimits.results),
      ]),
      run([packages], { level }) {
        const names = [...new Set(packages.map(({ name }) => name))]
        const byId = new Map(
          names
            .flatMap(name => searchableFor(level).versions(name))
            .map(held => [idOf(held), held]),
        )
        return packages.map(wanted => {
          const held = byId.get(idOf(wanted))
          if (!held) return undefined
          return { ...infoOf(held), ...originOf(held), ...(isTree(held) && { tree: held.tree }) }
        })
      },
    }),
    add: defineMethod({
      kind: 'job',
      level: 'owner',
      args: z.tuple([
        z.array(z.string().refine(isAbsolute, 'must be an absolute path')).min(1),
        z.object({ replace: z.boolean().default(false) }).prefault({}),
      ]),
      async run([paths, { replace }], _caller, signal) {
        const report = await warehouse.add(paths, { replace, signal })
        await news.announce()
        return report
      },
    }),
    remove: defineMethod({
      kind: 'write',
      level: 'owner',
      args: nameAndVersion,
      run: ([name, version]) => void warehouse.remove(name, version),
    }),
    fetch: defineMethod({
      kind: 'job',
      level: 'owner',
      args: nameAndVersion,
      async run([name, range], _caller, signal) {
        const { info, from } = await exchange.withPackage(
          { name, range, signal },
          async (file, copy) => {
            const contents = await verifyTarball(file, copy)
            // Under its own receipt, so that it still says who added it.
            const arrival = { contents, receipt: copy, addedBy: copy.addedBy }
            await warehouse.adopt(file, arrival, { added: true })
          },
        )
        return { ...infoOf(info), from }
      },
    }),
  }
}
