import { z } from 'zod'
import { absolutePath, nothing } from '../../../doors/api/input.ts'
import { type Context, operation } from '../parts.ts'
import type { TreeProgress } from '../warehouse/upkeep/tree.ts'

const wanted = z.object({ name: z.string(), range: z.string().optional() })

export const pin = operation({
  summary: 'Keep copies of a package',
  input: wanted.extend({ from: z.string().optional(), copies: z.int().nonnegative().optional() }),
  run: (input, { upkeep, progress, signal }: Context<TreeProgress>) =>
    upkeep.pins.pin({ ...input, onProgress: progress, signal }),
})

export const pins = operation({
  summary: 'List the pins',
  input: nothing,
  run: (_, { upkeep }) => upkeep.pins.list(),
})

export const unpin = operation({
  summary: 'Remove a pin',
  input: z.object({ name: z.string(), version: z.string().optional() }),
  run: ({ name, version }, { upkeep }) => upkeep.pins.unpin(name, version),
})

export const gc = operation({
  summary: 'Empty the package cache as far as is safe',
  input: z.object({ dryRun: z.boolean().default(false), all: z.boolean().default(false) }),
  run: async (input, { upkeep, signal }) => ({
    ...(await upkeep.cache.trim({ ...input, signal })),
    dryRun: input.dryRun,
  }),
})

export const exportPackages = operation({
  summary: 'Write packages into a folder as tarballs',
  input: z.object({
    packages: z.array(wanted).default([]),
    out: absolutePath,
    dependencies: z.boolean().default(true),
    from: z.string().optional(),
  }),
  run: async (input, { upkeep, progress, signal }: Context<TreeProgress>) => ({
    out: input.out,
    ...(await upkeep.exportPackages({ ...input, onProgress: progress, signal })),
  }),
})

export const watches = operation({
  summary: 'List the watched folders',
  input: nothing,
  run: (_, { upkeep, trees, treeWatches }) => [
    ...upkeep.watches.list(),
    ...trees
      .list()
      .filter(({ isWatched }) => isWatched)
      .map(({ tree: path }) => {
        const reason = treeWatches.problemOf(path)
        return { path, packages: 1, problems: reason ? [{ path, reason }] : [] }
      }),
  ],
})

export const unwatch = operation({
  summary: 'Stop watching a folder',
  input: z.object({ path: absolutePath }),
  async run({ path }, { upkeep, trees }) {
    const tree = await trees.at(path)
    if (tree?.isWatched) await trees.unwatch(tree.tree)
    if (!tree?.isWatched || upkeep.watches.list().some(it => it.path === path))
      await upkeep.watches.remove(path)
    return { path }
  },
})
