// Answers in the forms that npm reads and shows.

import type { FileHandle } from 'node:fs/promises'
import { finished } from 'node:stream'
import { ReadableStream } from 'node:stream/web'
import type { HttpBindings } from '@hono/node-server'
import type { Context, ErrorHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { explain, statuses } from '../../../doors/api/failure.ts'
import { AreError, hasCode } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { levelOf } from './access.ts'
import { mayHideFailure } from './client.ts'
import { registryLimits } from './limits.ts'
import { tokenHint } from './team-guard.ts'

export function notify(context: Context, notices: string[]): void {
  if (notices.length === 0) return
  const text = oneLine(notices.join(' '), registryLimits.noticeChars)
  context.header('npm-notice', text.replace(/[^ -~]/g, '?'))
  // npm shows no notice that came with an answer which it may keep.
  context.header('cache-control', 'no-store')
}

export async function sendFile(context: Context, file: FileHandle): Promise<Response> {
  const chunks = file.createReadStream()
  // Also when the body is never read: after a HEAD, or if the client has left.
  finished((context.env as HttpBindings).outgoing, () => chunks.destroy())
  context.header('content-type', 'application/octet-stream')
  context.header('content-length', String((await file.stat()).size))
  return context.body(ReadableStream.from(untilClosed(chunks)) as never)
}

/** A client that leaves is no fault, but the server would print it on standard output. */
async function* untilClosed(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  try {
    yield* chunks
  } catch (error) {
    if (!hasCode(error, 'ERR_STREAM_PREMATURE_CLOSE')) throw error
  }
}

/** A client that is cut off while it sends shows EPIPE, and not the reason. */
async function discardBody({ req }: Context): Promise<void> {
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
    const hint = code === 'not-found' && levelOf(context) === 'guest' ? tokenHint : ''
    return context.json({ error: message + hint }, statuses[code])
  }
}
