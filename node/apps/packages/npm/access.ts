import type { Context, MiddlewareHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { Level } from '../../../../agents/formats/message.ts'
import { isFromThisMachine, isOneOf, tokenIn } from '../../../doors/api/credentials.ts'
import { AreError } from '../../../errors.ts'

/**
 * A page's `<script>` or `<img>` sends no `Origin`. It could not read the answer, but would learn
 * whether a package exists, and make the peer fetch it.
 */
export const noEmbedding: MiddlewareHandler = async (context, next) => {
  if (!['none', 'same-origin'].includes(context.req.header('sec-fetch-site') ?? 'none'))
    throw new AreError('forbidden', 'The registry does not answer the pages of other sites.')
  context.header('cross-origin-resource-policy', 'same-origin')
  context.header('x-content-type-options', 'nosniff')
  await next()
}

/** What a caller may see: with no token, what a guest may. */
export function levelOf(context: Context): Level {
  return context.get('level') ?? 'guest'
}

/** Only reading, and only from this machine, goes without a token. */
export function tokenUnlessLocalRead(tokens: () => (string | undefined)[]): MiddlewareHandler {
  return (context, next) => {
    // npm posts its audit. No route changes anything at a POST.
    const isRead = ['GET', 'HEAD', 'POST'].includes(context.req.method)
    const given = tokenIn(context)
    const hasToken = given !== undefined && isOneOf(given, tokens())
    context.set('level', hasToken ? 'member' : 'guest')
    if (hasToken || (isRead && isFromThisMachine(context))) return next()
    const fault = given
      ? "That is not this peer's registry token."
      : `${isRead ? 'Reading from another machine' : 'A change'} needs this peer's registry token.`
    // With a WWW-Authenticate header, npm would hide the message and suggest `npm login`.
    throw new HTTPException(401, { message: `${fault} \`are npm-config\` prints it for .npmrc.` })
  }
}
