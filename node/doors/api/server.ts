import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { minute, second } from '../../limits.ts'

/** Answers a CONNECT, and gives the connection on which this same server then reads requests. */
export type TunnelOpener = (request: IncomingMessage, socket: Socket) => Promise<Socket>

export interface ApiServer {
  /** `HOST:PORT`, with the real port. */
  address: string
  url: string
  /** Requests that came before this wait for it. */
  serve(app: Hono): void
  /** Takes CONNECT requests, which are otherwise cut off. */
  serveTunnels(open: TunnelOpener): void
  /** Lets the answers that are under way go out. */
  close(): Promise<void>
}

/** A door that speaks HTTP, as errors name it. */
interface Door {
  title: string
  flag: string
  limits?: { connections: number; requestMs: number }
}

const api: Door = { title: 'The API', flag: '--api' }

const loopbackFor: Record<string, string> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' }

export function readApiAddress(address: string, flag = api.flag): { host: string; port: number } {
  const [, host, port] = /^(\[[\da-f:.]+\]|[^:[\]/]+):(\d{1,5})$/i.exec(address) ?? []
  if (host === undefined || Number(port) > 65_535) {
    throw new AreError(
      'invalid',
      `${JSON.stringify(address)} is not HOST:PORT. Give ${flag} one such as 127.0.0.1:7400.`,
    )
  }
  return { host, port: Number(port) }
}

/** Takes the port before the peer joins a network, so that a busy one does not use up the token. */
export async function listenAt(address: string, door = api): Promise<ApiServer> {
  const { title, flag, limits } = door
  const { host, port } = readApiAddress(address, flag)
  const app = Promise.withResolvers<Hono>()
  const fetch = async (request: Request, bindings: object): Promise<Response> =>
    (await app.promise).fetch(request, bindings)
  // A program that embeds a peer keeps its own Request and Response.
  const listener = getRequestListener(fetch, { overrideGlobalObjects: false })
  const timeouts = limits && {
    requestTimeout: limits.requestMs,
    connectionsCheckingInterval: second,
  }
  const server = createServer({ ...timeouts }, listener)
  if (limits) server.maxConnections = limits.connections
  // A busy npm misses the close of an idle connection, and fails when it next writes to it.
  server.keepAliveTimeout = minute
  await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening').catch(error => {
    // That is how Windows refuses a port that it has set aside.
    const isReserved = hasCode(error, 'EACCES') && port > 1023
    throw hasCode(error, 'EADDRINUSE') || isReserved
      ? new AreError(
          'conflict',
          `${title}'s address ${address} is in use. Choose another with ${flag}, or port 0 for a free one.`,
        )
      : new AreError(
          'invalid',
          `${title} cannot listen on ${address}: ${messageOf(error)}. Choose another with ${flag}.`,
        )
  })
  const bound = (server.address() as AddressInfo).port
  return {
    address: `${host}:${bound}`,
    url: `http://${loopbackFor[host] ?? host}:${bound}`,
    serve: app.resolve,
    serveTunnels(open): void {
      server.on('connect', (request: IncomingMessage, socket: Socket) => {
        const drop = (): void => void socket.destroy()
        open(request, socket.on('error', drop)).then(
          inner => server.emit('connection', inner),
          drop,
        )
      })
    },
    async close(): Promise<void> {
      const impatience = setTimeout(() => server.closeAllConnections(), second)
      await once(server.close(), 'close')
      clearTimeout(impatience)
    },
  }
}
