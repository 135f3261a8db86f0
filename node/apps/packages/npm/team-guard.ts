import type { Context, MiddlewareHandler } from 'hono'
import { AreError } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { isPackageName } from '../warehouse/manifest.ts'
import { levelOf, wrongToken } from './access.ts'
import { packumentPath, pathOf, tagsPath } from './paths.ts'

/** Said at every miss without a token, so that it gives no name away. */
export function tokenHint({ req }: Context): string {
  const fault = req.header('authorization') ? ` ${wrongToken}` : ''
  return `${fault} The team's own packages need the token that \`are npm-config\` prints.`
}

/** To a caller with no token, a name of the team is one that no peer has. */
export function teamGuard({ catalogue, exchange }: PackagesParts): MiddlewareHandler {
  return async (context, next) => {
    await catalogue.caughtUp()
    const level = levelOf(context)
    if (level !== 'guest') return next()
    const path = pathOf(context)
    const names = [
      packageAt(new URL(context.req.url).pathname)?.name,
      (tagsPath.exec(path) ?? packumentPath.exec(path))?.groups?.name,
    ]
    for (const name of names) {
      if (name === undefined || !isPackageName(name)) continue
      // Its holders may bring this peer a claim that it has yet to hear of.
      if (catalogue.maySee(level, name)) await exchange.versions(name)
      if (!catalogue.maySee(level, name)) throw new AreError('not-found', `No peer has ${name}.`)
    }
    await next()
  }
}
