import type { HttpBindings } from '@hono/node-server'
import type { Context } from 'hono'
import type { PeerParts } from '../../../doors/api/operation.ts'
import { perform } from '../../../doors/api/operations.ts'
import { AreError } from '../../../errors.ts'

export const taclPath = '/:agent/TACL/*'

/** The message is the rest of the address, or else the body. */
export async function serveTacl(parts: PeerParts, context: Context): Promise<Response> {
  const { req } = context
  // Hono runs a GET's handler for a HEAD too, which must not tell anything.
  if (req.method === 'HEAD') return context.body(null, 405, { allow: 'GET, POST' })
  // As it was sent: an ask's question mark would otherwise begin the query.
  const { url = '' } = (context.env as HttpBindings).incoming
  const inAddress = decoded(/\/TACL\/(.*)$/.exec(url)?.[1] ?? '')
  const inBody = await req.text()
  if (inAddress && inBody)
    throw new AreError('invalid', 'Give the message in the address or in the body, not in both.')
  const input = { agent: req.param('agent') ?? '', message: inBody || withMark(inAddress) }
  const answer = await perform(parts, 'tacl', input, { signal: req.raw.signal })
  context.header('cache-control', 'no-store')
  return req.header('accept') === 'text/plain' ? context.text(answer.reply) : context.json(answer)
}

/** Some clients drop a question mark that ends an address, so only a last period makes a tell. */
function withMark(given: string): string {
  const message = given.trimEnd()
  return message === '' || /[.?]$/.test(message.replaceAll(/[\s}]/g, '')) ? message : `${message}?`
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    throw new AreError('invalid', 'The address is not percent-encoded UTF-8. Write a % as %25.')
  }
}
