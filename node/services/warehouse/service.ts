import { z } from 'zod'
import { mostResults } from '../../../agents/formats/search.ts'
import type { PackageInfo } from '../../../agents/sdk/warehouse.ts'
import { defineMethod, type HostService } from '../../core/management/services.ts'
import { AreError } from '../../errors.ts'
import type { Exchange } from './exchange.ts'
import { verifyTarball } from './unpack.ts'
import type { Warehouse } from './warehouse.ts'

export function infoOf(component: PackageInfo): PackageInfo {
  const { name, version, description, keywords, license, author, filesHash } = component
  return { name, version, description, keywords, license, author, filesHash }
}

/** The warehouse as agents see it. Anyone may read it; only its owner's agents may change it. */
export function warehouseService(warehouse: Warehouse, exchange: Exchange): HostService {
  const nameAndVersion = z.tuple([z.string(), z.string().optional()])
  return {
    count: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: () => warehouse.count(),
    }),
    list: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: () => warehouse.list().map(infoOf),
    }),
    versions: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string()]),
      run: ([name]) => warehouse.versions(name).map(infoOf),
    }),
    search: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string(), z.int().min(1).max(mostResults).optional()]),
      run: ([words, limit = 10]) =>
        warehouse.search(words, limit).map(match => ({ ...infoOf(match), score: match.score })),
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
            await verifyTarball(file, copy)
            const [skipped] = (await warehouse.add([file], { signal })).skipped
            if (skipped) throw new AreError('conflict', skipped.reason)
          },
        )
        return { ...infoOf(info), from }
      },
    }),
  }
}
