// Answers in the forms that clients read and show. The frequent ones are written straight to the
// socket, since a `Response` costs more than all the rest of their work.
import { createHash } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { pipeline } from 'node:stream/promises'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { Context, ErrorHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { explain, statuses } from '../../../doors/api/failure.ts'
import { AreError } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import type { Log } from '../../../platform/log.ts'
import { RegistryFault } from '../upstream/remote-registry.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { levelOf } from './access.ts'
import { mayHideFailure } from './client.ts'
import { registryLimits } from './limits.ts'
import type { Tarball } from './tarballs.ts'
import { tokenHint } from './team-guard.ts'

/** A document that is serialised once, and sent many times. */
export class JsonAnswer {
  readonly body: Buffer
  readonly tag: string
  private zipped: Promise<Buffer> | undefined

  constructor(document: object) {
    this.body = Buffer.from(JSON.stringify(document))
    this.tag = `W/"${createHash('sha256').update(this.body).digest('base64url')}"`
  }

  parse<T>(): T {
    return JSON.parse(this.body.toString())
  }

  gzipped(): Promise<Buffer> {
    this.zipped ??= promisify(gzip)(this.body)
    return this.zipped
  }
}

function responseOf({ env }: Context): ServerResponse {
  return (env as HttpBindings).outgoing
}

export function setCommonHeaders(context: Context): void {
  responseOf(context)
    // What the network holds changes at any time, and depends on who asks.
    .setHeader('cache-control', 'private, no-cache')
    .setHeader('vary', 'accept')
    .setHeader('cross-origin-resource-policy', 'same-origin')
    .setHeader('x-content-type-options', 'nosniff')
}

export function notify(context: Context, notices: string[]): void {
  if (notices.length === 0) return
  const text = oneLine(notices.join(' '), registryLimits.noticeChars)
  responseOf(context)
    .setHeader('npm-notice', text.replace(/[^ -~]/g, '?'))
    // npm shows no notice that came with an answer which it may keep.
    .setHeader('cache-control', 'no-store')
}

export async function sendJson(context: Context, answer: JsonAnswer): Promise<Response> {
  const { headers } = (context.env as HttpBindings).incoming
  const response = responseOf(context).setHeader('etag', answer.tag)
  if (headers['if-none-match'] === answer.tag && !response.hasHeader('npm-notice')) {
    response.writeHead(304).end()
    return RESPONSE_ALREADY_SENT
  }
  const isLarge = answer.body.length > registryLimits.gzipFromBytes
  const zips = isLarge && /\bgzip\b/.test(String(headers['accept-encoding']))
  if (zips) response.setHeader('content-encoding', 'gzip')
  return send(response, 'application/json', zips ? await answer.gzipped() : answer.body)
}

export async function sendTarball(context: Context, tarball: Tarball): Promise<Response> {
  const type = 'application/octet-stream'
  const response = responseOf(context)
  if (Buffer.isBuffer(tarball)) return send(response, type, tarball)
  const chunks = tarball.createReadStream({ highWaterMark: registryLimits.chunkBytes })
  response.writeHead(200, { 'content-type': type, 'content-length': (await tarball.stat()).size })
  // A client that leaves is no fault, and one that is cut off sees that by the length.
  await pipeline(chunks, response).catch(() => {})
  return RESPONSE_ALREADY_SENT
}

function send(response: ServerResponse, type: string, body: Buffer): Response {
  response.writeHead(200, { 'content-type': type, 'content-length': body.length }).end(body)
  return RESPONSE_ALREADY_SENT
}

/** Puts what the peers lack before the upstream's failure, which decides the status. */
export function withCause(error: unknown, lack: string): unknown {
  if (!(error instanceof AreError) || error.code === 'disk') return error
  const message = `${lack} ${error.message}`
  const { status, retryAfterMs } = error instanceof RegistryFault ? error : ({} as RegistryFault)
  // Clients try a server's error again, which would not change these.
  if (status === 404) return new AreError('not-found', message)
  if (status === 401 || status === 403) return new AreError('forbidden', message)
  return new RegistryFault(message, status, retryAfterMs)
}

/** A client that is cut off while it sends shows EPIPE, and not the reason. */
async function discardBody({ req }: Context): Promise<void> {
  if (req.method === 'GET') return
  const signal = AbortSignal.timeout(registryLimits.discardMs)
  await req.raw.body?.pipeTo(new WritableStream(), { signal, preventCancel: true }).catch(() => {})
}

export function failures(log: Log): ErrorHandler {
  return async (thrown, context) => {
    await discardBody(context)
    if (thrown instanceof HTTPException)
      return context.json({ error: thrown.message }, thrown.status)
    const { code, message } = explain(thrown, context, log)
    if (thrown instanceof AreError && mayHideFailure(context.req)) notify(context, [message])
    if (thrown instanceof RegistryFault && thrown.retryAfterMs)
      context.header('retry-after', String(Math.ceil(thrown.retryAfterMs / second)))
    const hint = code === 'not-found' && levelOf(context) === 'guest' ? tokenHint(context) : ''
    return context.json({ error: message + hint }, statuses[code])
  }
}
