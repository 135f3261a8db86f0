import type { HttpBindings } from '@hono/node-server'
import type { Context, MiddlewareHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { Level } from '../../../../agents/formats/message.ts'
import { isFromThisMachine, isOneOf, tokenIn } from '../../../doors/api/credentials.ts'
import { sameSiteOnly } from '../../../doors/api/origin.ts'
import { AreError } from '../../../errors.ts'

export interface Access {
  apiUrl: string
  /** Empty if the settings name none. */
  publicUrl(): string
  /** The tokens that may also publish. */
  writers(): (string | undefined)[]
  isReader(token: string): boolean
}

/** By these a reverse proxy shows that the caller is elsewhere, though the connection is local. */
const forwardingHeaders = [
  'forwarded',
  'via',
  'x-forwarded-for',
  'x-forwarded-host',
  'x-forwarded-proto',
  'x-real-ip',
]

export const wrongToken =
  "The token that was sent is not this peer's registry token, or it has been revoked."

/** What a caller may see: with no token, what a guest may. */
export function levelOf(context: Context): Level {
  return context.get('level') ?? 'guest'
}

/** For `npm whoami`, by which people check a token. */
export function requireToken(context: Context): void {
  if (levelOf(context) !== 'guest') return
  const fault = context.req.header('authorization') ? wrongToken : 'No token was sent.'
  throw new HTTPException(401, { message: `${fault} \`are npm-config\` prints this peer's.` })
}

/** The registry's address as this caller reaches it, with a slash at its end. */
export function registryUrlOf(context: Context): string {
  return context.get('registryUrl')
}

export function withSlash(url: string): string {
  return url.replace(/\/*$/, '/')
}

/** Only reading, and only from this machine, goes without a token. No web page gets anything. */
export function guard(access: Access): MiddlewareHandler {
  const sameSite = sameSiteOnly(access.apiUrl)
  return (context, next) => {
    const { req } = context
    const { headers } = (context.env as HttpBindings).incoming
    // A page's `<script>` or `<img>` sends no `Origin`. It could not read the answer, but would
    // learn whether a package exists, and make the peer fetch it.
    if (!['none', 'same-origin'].includes(headers['sec-fetch-site'] ?? 'none'))
      throw new AreError('forbidden', 'The registry does not answer the pages of other sites.')

    const url = new URL(req.url)
    const publicUrl = access.publicUrl()
    const isPublicName = publicUrl !== '' && isNamedAs(url, new URL(publicUrl), access.apiUrl)
    const isForwarded = isPublicName || forwardingHeaders.some(name => name in headers)
    const isLocal = !isForwarded && isFromThisMachine(context)
    const role = roleOf(tokenIn(context), access)
    context.set('level', role ? 'member' : 'guest')
    // A proxy may add no header, but a read-only token is made for another machine.
    const isOutside = publicUrl !== '' && (!isLocal || role === 'reader')
    context.set('registryUrl', isOutside ? withSlash(publicUrl) : `${url.origin}/npm/`)

    const admit = (): Promise<void> => {
      // Clients post their audits. No route changes anything at a POST.
      const isRead = ['GET', 'HEAD', 'POST'].includes(req.method)
      if (role === 'writer' || (isRead && (role === 'reader' || isLocal))) return next()
      throw refusal(role, isRead, headers.authorization !== undefined)
    }
    return isPublicName && !headers.origin ? admit() : sameSite(context, admit)
  }
}

function isNamedAs(url: URL, publicUrl: URL, apiUrl: string): boolean {
  return url.hostname === publicUrl.hostname && url.origin !== apiUrl
}

function roleOf(token: string | undefined, access: Access): 'writer' | 'reader' | undefined {
  if (!token) return undefined
  if (isOneOf(token, access.writers())) return 'writer'
  return access.isReader(token) ? 'reader' : undefined
}

function refusal(role: 'reader' | undefined, isRead: boolean, hasToken: boolean): HTTPException {
  if (role) {
    const message = 'That token may only read. `are npm-config` prints the one that may publish.'
    return new HTTPException(403, { message })
  }
  const fault = hasToken
    ? wrongToken
    : `${isRead ? 'Reading from another machine needs a' : "A change needs this peer's"} registry token.`
  const remedy = isRead ? '`are npm-token create NAME` makes one.' : '`are npm-config` prints it.'
  // With a WWW-Authenticate header, npm would hide the message and suggest `npm login`.
  return new HTTPException(401, { message: `${fault} ${remedy}` })
}
