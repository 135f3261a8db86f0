import { z } from 'zod'
import { absolutePath, isoTime, nothing } from '../../../doors/api/input.ts'
import { LastingToken } from '../../../doors/api/lasting-token.ts'
import { readLockfile } from '../lockfile/lockfile.ts'
import { check, stock } from '../lockfile/stocking.ts'
import { clients } from '../npm/clients.ts'
import { npmConfigOf } from '../npm/npmrc.ts'
import { ReaderTokens } from '../npm/reader-tokens.ts'
import { type Context, operation } from '../parts.ts'
import type { AddProgress } from '../warehouse/adding.ts'

/** The caller's, from which package managers take their settings. By default, the peer's. */
export const environment = z.record(z.string(), z.string()).optional()

const client = z.enum(clients).default('npm')
const tokenName = z.string().regex(/^\w[\w.@-]{0,63}$/, 'give a word such as ci or build-7')

export const addLockfile = operation({
  summary: 'Add the packages of a lockfile',
  input: z.object({
    file: absolutePath,
    npmCache: absolutePath.optional(),
    replace: z.boolean().default(false),
    env: environment,
  }),
  run: ({ file, ...options }, context: Context<AddProgress>) =>
    stock(context, file, { ...options, signal: context.signal, onProgress: context.progress }),
})

export const checkLockfile = operation({
  summary: 'Check that the network holds the packages of a lockfile',
  input: z.object({ file: absolutePath }),
  run: ({ file }, context: Context<AddProgress>) =>
    check(context, file, { signal: context.signal, onProgress: context.progress }),
})

export const npmConfig = operation({
  summary: "Get the lines for a client's settings",
  input: z.object({
    client,
    lockfile: absolutePath.optional(),
    token: z.enum(['current', 'new', 'none']).default('current'),
  }),
  async run(input, { host }) {
    const lockfile = input.lockfile ? await readLockfile(input.lockfile) : undefined
    const lasting = new LastingToken(host.store, 'registry')
    const kept = input.token === 'current' ? lasting.current : undefined
    const token = input.token === 'none' ? undefined : (kept ?? lasting.renew())
    return npmConfigOf(input.client, { apiUrl: host.apiUrl, token, lockfile })
  },
})

export const npmTokens = operation({
  summary: "List the registry's read-only tokens",
  input: nothing,
  run: (_, { host }) =>
    new ReaderTokens(host)
      .list()
      .map(({ name, createdAt }) => ({ name, createdAt: isoTime(createdAt) })),
})

export const createNpmToken = operation({
  summary: 'Make a read-only token for a machine that is no peer',
  input: z.object({ name: tokenName, client }),
  run({ name, client }, { host }) {
    const { publicUrl } = host.settings.current
    const token = new ReaderTokens(host).create(name)
    const config = npmConfigOf(client, { apiUrl: host.apiUrl, publicUrl, token })
    const isLocal = ['127.0.0.1', '[::1]', 'localhost'].includes(new URL(config.registry).hostname)
    if (isLocal && !publicUrl)
      config.warnings.push(
        'That address is for this machine. `are config publicUrl URL` names one for others.',
      )
    return { name, ...config, token }
  },
})

export const revokeNpmToken = operation({
  summary: 'End a read-only token',
  input: z.object({ name: tokenName }),
  run({ name }, { host }) {
    new ReaderTokens(host).revoke(name)
    return { name }
  },
})
