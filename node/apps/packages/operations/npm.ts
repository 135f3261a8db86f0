import { z } from 'zod'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { absolutePath, type Context, operation } from '../../../doors/api/operation.ts'
import { readLockfile } from '../lockfile/lockfile.ts'
import { check, stock } from '../lockfile/stocking.ts'
import { npmConfigOf } from '../npm/npmrc.ts'
import type { AddProgress } from '../warehouse/adding.ts'

export const addLockfile = operation({
  input: z.object({
    file: absolutePath,
    npmCache: absolutePath.optional(),
    replace: z.boolean().default(false),
  }),
  run({ file, npmCache, replace }, context: Context<AddProgress>) {
    const { home, signal, progress: onProgress } = context
    const sources = { ...context, here: context.core.members.self.name }
    return stock(sources, file, { npmCache, replace, scratch: home.scratch, signal, onProgress })
  },
})

export const checkLockfile = operation({
  input: z.object({ file: absolutePath }),
  run: ({ file }, context: Context<AddProgress>) =>
    check(context, file, { signal: context.signal, onProgress: context.progress }),
})

export const npmConfig = operation({
  input: z.object({
    lockfile: absolutePath.optional(),
    token: z.enum(['current', 'new', 'none']).default('current'),
  }),
  async run(input, { core, apiUrl }) {
    const lockfile = input.lockfile ? await readLockfile(input.lockfile) : undefined
    if (input.token === 'none') return npmConfigOf(apiUrl(), undefined, lockfile)
    const token = new LastingToken(core.store, 'registry')
    const kept = input.token === 'current' ? token.current : undefined
    return npmConfigOf(apiUrl(), kept ?? token.renew(), lockfile)
  },
})
