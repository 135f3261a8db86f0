import { isIP } from 'node:net'
import type { MiddlewareHandler } from 'hono'
import { AreError } from '../../errors.ts'

/**
 * Keeps web pages out. A page of another site says so in `Origin`, and one that has pointed its own
 * name at this machine shows that name in `Host`.
 */
export function sameSiteOnly(apiUrl: string): MiddlewareHandler {
  const names = ['localhost', new URL(apiUrl).hostname]
  return ({ req }, next) => {
    const { hostname, origin } = new URL(req.url)
    if (!names.includes(hostname) && !isIP(hostname.replace(/^\[|\]$/g, ''))) {
      throw new AreError(
        'forbidden',
        `The API does not answer to the name ${hostname}. Use ${apiUrl}.`,
      )
    }
    if ((req.header('origin') ?? origin) !== origin) {
      throw new AreError('forbidden', 'The API does not answer the pages of other sites.')
    }
    return next()
  }
}
