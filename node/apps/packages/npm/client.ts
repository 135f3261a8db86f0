// What a request tells of the npm client that made it.
import type { HonoRequest } from 'hono'
import type { Detail } from '../upstream/upstream.ts'
import type { Form, Hashes } from './packument.ts'

export function formFor(req: HonoRequest): Form & { detail: Detail } {
  return { base: new URL('/npm/', req.url).href, hashes: hashesFor(req), detail: detailFor(req) }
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
  return isInstall && detailFor(req) === 'full' && req.path !== '/npm/npm'
}

function detailFor(req: HonoRequest): Detail {
  return req.header('accept')?.includes('vnd.npm.install-v1') ? 'install' : 'full'
}

/** npm chooses versions from the full form, and reads the short one for what it has locked. */
function hashesFor(req: HonoRequest): Hashes {
  if (!req.header('pacote-version') || detailFor(req) === 'full') return 'best'
  return req.header('npm-command') === 'ci' ? 'none' : 'all'
}
