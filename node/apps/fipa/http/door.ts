// FIPA's HTTP transport (SC00084), in both directions.

import { hostname } from 'node:os'
import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { listenAt } from '../../../doors/api/server.ts'
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import type { AppHost } from '../../app-host.ts'
import { fipaLimits } from '../limits.ts'
import { bringIn, readRequest } from './incoming.ts'
import { httpTransport, type Origin } from './outgoing.ts'
import { type Listed, Platforms } from './platforms.ts'
import { Throttle } from './throttle.ts'

export interface FipaDoor {
  /** The transport address of every agent of the network. */
  url: string
  /** Call it before the peer connects. It returns what lets requests in, once agents run. */
  connect(host: AppHost, listed: () => Listed, halted: AbortSignal): () => void
  close(): Promise<void>
}

type Env = { Bindings: HttpBindings }

export async function openFipaDoor(address: string): Promise<FipaDoor> {
  const { connections, requestMs } = fipaLimits
  const server = await listenAt(address, {
    title: 'The FIPA gateway',
    flag: '--fipa-http',
    limits: { connections, requestMs },
  })
  const url = `http://${server.address.replace(/^(0\.0\.0\.0|\[::\])(?=:)/, hostname())}/acc`
  return {
    url,
    connect(host, listed, halted) {
      const platforms = new Platforms(host, listed)
      const origin = { here: host.members.self.name, url, platforms, halted }
      host.gateway.transport = httpTransport(origin)
      return () => server.serve(routesFor(host, origin) as unknown as Hono)
    },
    close: server.close,
  }
}

function routesFor(host: AppHost, { url, platforms, halted }: Origin): Hono<Env> {
  const throttle = new Throttle(host.clock)
  const refuse = (
    context: Context<Env>,
    status: 400 | 403 | 413 | 429 | 503,
    reason: string,
  ): Response => {
    host.audit.record({
      kind: 'refusal',
      peer: '(FIPA)',
      reason: `Mail from ${sourceOf(context)}: ${reason}`,
    })
    // JADE reads answers line by line. The rest of the request may be unread.
    return context.text(`${reason}\r\n`, status, { Connection: 'close' })
  }
  const limitedBody = bodyLimit({
    maxSize: fipaLimits.requestBytes,
    onError: context =>
      refuse(context, 413, `The request is over ${fipaLimits.requestBytes / MiB} MiB.`),
  })
  return new Hono<Env>()
    .post('*', limitedBody, async context => {
      // Browsers send this header with every POST, and agent platforms never do.
      if (context.req.header('origin')) return refuse(context, 403, 'Web pages may not send mail.')
      const source = sourceOf(context)
      const body = Buffer.from(await context.req.arrayBuffer())
      if (halted.aborted) return context.text('The peer is stopping.\r\n', 503)
      if (!throttle.allows(source)) return refuse(context, 429, 'Too many messages. Slow down.')
      throttle.charge(source, body.length)
      const incoming = readRequest(body, context.req.header('content-type') ?? '')
      if (incoming.sender.addresses.includes(url)) {
        return refuse(context, 403, "The sender's address is this gateway's own.")
      }
      throttle.charge(source, body.length, incoming.receivers.length - 1)
      await bringIn({ host, platforms }, incoming, source)
      return context.text('Accepted.\r\n')
    })
    .notFound(context =>
      context.text('This is a FIPA transport. POST to it.\r\n', 405, { Allow: 'POST' }),
    )
    .onError((error, context) => {
      if (error instanceof AreError && !halted.aborted) {
        return refuse(context, error.code === 'invalid' ? 400 : 503, error.message)
      }
      const hasHungUp = !context.env.incoming.complete
      host.log[hasHungUp ? 'debug' : 'error']({ err: error }, 'A FIPA request failed')
      return context.text('The gateway failed.\r\n', 500)
    })
}

function sourceOf({ env }: Context<Env>): string {
  return env.incoming.socket.remoteAddress?.replace(/^::ffff:/, '') ?? ''
}
