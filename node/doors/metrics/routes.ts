import { type Context, Hono } from 'hono'
import { isFromThisMachine, isOneOf, tokenIn } from '../api/credentials.ts'
import { LastingToken } from '../api/lasting-token.ts'
import { sameSiteOnly } from '../api/origin.ts'
import type { PeerParts } from '../api/peer-parts.ts'

/** For `/metrics`. */
export function metricsRoutes(parts: PeerParts, apiToken: string): Hono {
  const token = new LastingToken(parts.core.store, 'metrics')
  const keepPagesOut = sameSiteOnly(parts.apiUrl())
  return new Hono().get(
    '/',
    async (context, next) => {
      const given = tokenIn(context)
      // No web page has the token, so its bearer may know this machine by any name.
      if (given && isOneOf(given, [token.current, apiToken])) return next()
      if (given) return refuse(context, "That is not this peer's metrics token.")
      if (isFromThisMachine(context)) return keepPagesOut(context, next)
      return refuse(context, "Another machine needs this peer's metrics token.")
    },
    async context => {
      // A peer that no one scrapes never loads the library.
      const { expose } = await import('./exposition.ts')
      const { text, contentType } = await expose(parts)
      return context.body(text, 200, { 'content-type': contentType })
    },
  )
}

function refuse(context: Context, fault: string): Response {
  const headers = { 'www-authenticate': 'Bearer' }
  return context.text(`${fault} \`are metrics-token\` prints it.\n`, 401, headers)
}
