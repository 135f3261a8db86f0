import { z } from 'zod'
import { absolutePath } from '../../../doors/api/input.ts'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { readLockfile } from '../lockfile/lockfile.ts'
import { check, stock } from '../lockfile/stocking.ts'
import { npmConfigOf } from '../npm/npmrc.ts'
import { type Context, operation } from '../parts.ts'
import type { AddProgress } from '../warehouse/adding.ts'

export const addLockfile = operation({
  summary: 'Add the packages of a lockfile',
  input: z.object({
    file: absolutePath,
    npmCache: absolutePath.optional(),
    replace: z.boolean().default(false),
  }),
  run({ file, npmCache, replace }, context: Context<AddProgress>) {
    const { host, signal, progress: onProgress } = context
    const sources = { ...context, here: context.host.members.self.name }
    return stock(sources, file, { npmCache, replace, scratch: host.scratch, signal, onProgress })
  },
})

export const checkLockfile = operation({
  summary: 'Check that the network holds the packages of a lockfile',
  input: z.object({ file: absolutePath }),
  run: ({ file }, context: Context<AddProgress>) =>
    check(context, file, { signal: context.signal, onProgress: context.progress }),
})

export const npmConfig = operation({
  summary: 'Get the lines for .npmrc',
  input: z.object({
    lockfile: absolutePath.optional(),
    token: z.enum(['current', 'new', 'none']).default('current'),
  }),
  async run(input, { host }) {
    const lockfile = input.lockfile ? await readLockfile(input.lockfile) : undefined
    if (input.token === 'none') return npmConfigOf(host.apiUrl, undefined, lockfile)
    const token = new LastingToken(host.store, 'registry')
    const kept = input.token === 'current' ? token.current : undefined
    return npmConfigOf(host.apiUrl, kept ?? token.renew(), lockfile)
  },
})
