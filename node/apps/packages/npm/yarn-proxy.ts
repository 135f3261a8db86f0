// Yarn 1 asks the addresses in its lockfile, whatever its registry. As its proxy, a peer answers
// those requests from its own registry. It forwards nothing.
import type { Duplex } from 'node:stream'
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls'
import type { HttpBindings } from '@hono/node-server'
import { Hono } from 'hono'
import type { ApiDoor } from '../../app.ts'
import { packageAt } from '../upstream/tarball-path.ts'

export function withYarnProxy(registry: Hono, door: ApiDoor, apiUrl: string): Hono {
  /** By tunnel, the `Proxy-Authorization` that it was opened with. */
  const tunnels = new WeakMap<Duplex, string>()
  let certificate: Promise<SecureContext> | undefined

  door.serveTunnels(async ({ headers }, socket) => {
    certificate ??= makeCertificate()
    const secureContext = await certificate
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n')
    const tunnel = new TLSSocket(socket, { isServer: true, secureContext })
    tunnels.set(tunnel, headers['proxy-authorization'] ?? '')
    return tunnel
  })

  const app = new Hono().use(async (context, next) => {
    const incoming = (context.env as HttpBindings | undefined)?.incoming
    const login = incoming && tunnels.get(incoming.socket)
    if (!incoming || (login === undefined && incoming.url?.startsWith('/'))) return next()

    const { raw, method } = context.req
    const { hostname, host, port, pathname, search } = new URL(raw.url)
    const isOwn = login === undefined && port === String(incoming.socket.localPort)
    const isAnswered =
      (method === 'GET' && packageAt(pathname)) ||
      (method === 'POST' && pathname.startsWith('/-/npm/v1/security/'))
    if (isOwn ? !pathname.startsWith('/npm/') : !isAnswered) {
      const error = `As Yarn's proxy, a peer serves registries' tarballs, and does not pass requests on to ${hostname}. \`are npm-config --client yarn-classic --lockfile yarn.lock\` suits such a project.`
      return context.json({ error }, 403)
    }
    const headers = new Headers(raw.headers)
    // A token that came inside was meant for the other host.
    headers.set('authorization', login ?? incoming.headers['proxy-authorization'] ?? '')
    const url = isOwn ? `http://${host}${pathname}${search}` : `${apiUrl}/npm${pathname}`
    const request = { method, headers, body: raw.body, signal: raw.signal, duplex: 'half' }
    return registry.fetch(new Request(url, request), context.env)
  })
  return app.route('/', registry)
}

/** No one verifies it, and it lasts until the peer stops. */
async function makeCertificate(): Promise<SecureContext> {
  const { generate } = await import('selfsigned')
  const made = await generate([{ name: 'commonName', value: 'ARE peer' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  })
  return createSecureContext({ key: made.private, cert: made.cert })
}
