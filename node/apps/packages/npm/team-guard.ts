import type { MiddlewareHandler } from 'hono'
import { AreError } from '../../../errors.ts'
import type { Catalogue } from '../catalogue/catalogue.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { levelOf } from './access.ts'
import { packumentPath, pathOf, tagsPath } from './paths.ts'

/** Said at every miss without a token, so that it gives no name away. */
export const tokenHint = " The team's own packages need the token that `are npm-config` prints."

/** To a caller with no token, a name of the team is one that no peer has. */
export function teamGuard(catalogue: Catalogue): MiddlewareHandler {
  return async (context, next) => {
    await catalogue.caughtUp()
    const level = levelOf(context)
    if (level !== 'guest') return next()
    const path = pathOf(context)
    const names = [
      packageAt(new URL(context.req.url).pathname)?.name,
      (tagsPath.exec(path) ?? packumentPath.exec(path))?.groups?.name,
    ]
    const hidden = names.find(name => name !== undefined && !catalogue.maySee(level, name))
    if (hidden === undefined) return next()
    throw new AreError('not-found', `No peer has ${hidden}.`)
  }
}
