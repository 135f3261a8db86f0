// What a request tells of the client that made it.
import type { Context, HonoRequest } from 'hono'
import type { Installer } from '../warehouse/installable.ts'
import { registryUrlOf } from './access.ts'
import type { Form, Hashes } from './packument.ts'

export function formFor(context: Context): Form {
  const { req } = context
  const base = registryUrlOf(context)
  return { base, hashes: hashesFor(req), isShort: wantsShortForm(req), ...installerOf(req) }
}

export function installerOf(req: HonoRequest): Installer {
  const agent = req.header('user-agent') ?? ''
  return {
    namesHash: agent.startsWith('npm/') || req.header('pacote-version') !== undefined,
    checksLockfile: Number(/^pnpm\/(\d+)/.exec(agent)?.[1]) >= 11,
  }
}

/** npm names the hash that it will check, so the very tarball of its lockfile can be served. */
export function integrityAskedBy(req: HonoRequest): string | undefined {
  return req.header('pacote-integrity')
}

export function wantsReadme(req: HonoRequest): boolean {
  return req.header('npm-command') === 'view'
}

/** An install passes over a missing optional package without a word, unless it gets a notice. */
export function mayHideFailure(req: HonoRequest): boolean {
  const isInstall = ['install', 'ci', 'update'].includes(req.header('npm-command') ?? '')
  // After a 404 for the short form npm asks for the full one. It also looks for its own updates.
  return isInstall && !wantsShortForm(req) && req.method === 'GET' && req.path !== '/npm/npm'
}

function wantsShortForm(req: HonoRequest): boolean {
  return req.header('accept')?.includes('vnd.npm.install-v1') ?? false
}

/** npm chooses versions from the full form, and reads the short one for what it has locked. */
function hashesFor(req: HonoRequest): Hashes {
  if (!req.header('pacote-version') || !wantsShortForm(req)) return 'best'
  return req.header('npm-command') === 'ci' ? 'none' : 'all'
}
