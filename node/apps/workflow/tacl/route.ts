import type { HttpBindings } from '@hono/node-server'
import type { Context } from 'hono'
import { Hono } from 'hono'
import type { TaclReply } from '../../../../agents/apps/workflow/formats/tacl/reply.ts'
import { AreError } from '../../../errors.ts'
import type { ApiDoor } from '../../app.ts'

export function taclRoutes(door: ApiDoor): Hono {
  const path = '/:agent/TACL/*'
  return new Hono()
    .use(path, ...door.guards)
    .on(['GET', 'POST'], path, context => serve(door, context))
}

/** The message is the rest of the address, or else the body. */
async function serve(door: ApiDoor, context: Context): Promise<Response> {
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
  const answer = (await door.perform('tacl', input, req.raw.signal)) as TaclReply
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
