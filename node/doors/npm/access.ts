import { timingSafeEqual } from 'node:crypto'
import { BlockList, isIPv6 } from 'node:net'
import type { HttpBindings } from '@hono/node-server'
import type { MiddlewareHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { hashOf } from '../../../crypto/hash.ts'
import { AreError } from '../../errors.ts'

const loopback = new BlockList()
loopback.addSubnet('127.0.0.0', 8)
loopback.addAddress('::1', 'ipv6')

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

/** Only reading, and only from this machine, goes without a token. */
export function tokenUnlessLocalRead(tokens: () => (string | undefined)[]): MiddlewareHandler {
  return ({ req, env }, next) => {
    // npm posts its audit. No route changes anything at a POST.
    const isRead = ['GET', 'HEAD', 'POST'].includes(req.method)
    const address = (env as HttpBindings | undefined)?.incoming.socket.remoteAddress
    const isLocal = address && loopback.check(address, isIPv6(address) ? 'ipv6' : 'ipv4')
    if (isRead && isLocal) return next()

    const given = tokenIn(req.header('authorization') ?? '')
    if (given && tokens().some(token => token && isSame(token, given))) return next()
    const fault = given
      ? "That is not this peer's registry token."
      : `${isRead ? 'Reading from another machine' : 'A change'} needs this peer's registry token.`
    // With a WWW-Authenticate header, npm would hide the message and suggest `npm login`.
    throw new HTTPException(401, { message: `${fault} \`are npm-config\` prints it for .npmrc.` })
  }
}

/** As a password it fits into the address by which another peer names this one as its upstream. */
function tokenIn(authorization: string): string | undefined {
  const [, scheme = '', value = ''] = /^(Bearer|Basic) +(\S+)$/i.exec(authorization) ?? []
  if (scheme.toLowerCase() === 'bearer') return value
  return Buffer.from(value, 'base64').toString().split(':')[1]
}

function isSame(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)))
}
