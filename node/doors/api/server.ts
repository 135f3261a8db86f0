import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { minute, second } from '../../limits.ts'

export interface ApiServer {
  /** `HOST:PORT`, with the real port. */
  address: string
  url: string
  /** Requests that came before this wait for it. */
  serve(app: Hono): void
  /** Lets the answers that are under way go out. */
  close(): Promise<void>
}

const loopbackFor: Record<string, string> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' }

export function readApiAddress(address: string): { host: string; port: number } {
  const [, host, port] = /^(\[[\da-f:.]+\]|[^:[\]/]+):(\d{1,5})$/i.exec(address) ?? []
  if (host === undefined || Number(port) > 65_535) {
    throw new AreError(
      'invalid',
      `${JSON.stringify(address)} is not HOST:PORT. Give --api one such as 127.0.0.1:7400.`,
    )
  }
  return { host, port: Number(port) }
}

/** Takes the port before the peer joins a network, so that a busy one does not use up the token. */
export async function listenAt(address: string): Promise<ApiServer> {
  const { host, port } = readApiAddress(address)
  const app = Promise.withResolvers<Hono>()
  const fetch = async (request: Request, bindings: object): Promise<Response> =>
    (await app.promise).fetch(request, bindings)
  // A program that embeds a peer keeps its own Request and Response.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }))
  // A busy npm misses the close of an idle connection, and fails when it next writes to it.
  server.keepAliveTimeout = minute
  await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening').catch(error => {
    throw hasCode(error, 'EADDRINUSE')
      ? new AreError(
          'conflict',
          `The API's address ${address} is in use. Choose another with --api, or port 0 for a free one.`,
        )
      : new AreError(
          'invalid',
          `The API cannot listen on ${address}: ${messageOf(error)}. Choose another with --api.`,
        )
  })
  const bound = (server.address() as AddressInfo).port
  return {
    address: `${host}:${bound}`,
    url: `http://${loopbackFor[host] ?? host}:${bound}`,
    serve: app.resolve,
    async close(): Promise<void> {
      const impatience = setTimeout(() => server.closeAllConnections(), second)
      await once(server.close(), 'close')
      clearTimeout(impatience)
    },
  }
}
