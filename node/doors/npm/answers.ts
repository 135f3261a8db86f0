// Answers in the forms that npm reads and shows.
import type { FileHandle } from 'node:fs/promises'
import { finished } from 'node:stream'
import { ReadableStream } from 'node:stream/web'
import type { HttpBindings } from '@hono/node-server'
import type { Context, ErrorHandler } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { AreError } from '../../errors.ts'
import type { Log } from '../../platform/log.ts'
import { oneLine } from '../../services/warehouse/manifest.ts'
import { explain, statuses } from '../api/failure.ts'
import { mayHideFailure } from './client.ts'
import { registryLimits } from './limits.ts'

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
  return context.body(ReadableStream.from(chunks) as never)
}

export function failures(log: Log): ErrorHandler {
  return (thrown, context) => {
    if (thrown instanceof HTTPException)
      return context.json({ error: thrown.message }, thrown.status)
    const { code, message } = explain(thrown, context, log)
    if (thrown instanceof AreError && mayHideFailure(context.req)) notify(context, [message])
    return context.json({ error: message }, statuses[code])
  }
}
