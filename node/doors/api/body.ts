import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { AreError, messageOf } from '../../errors.ts'
import { apiLimits, MiB } from '../../limits.ts'

export const limitedBody: MiddlewareHandler = bodyLimit({
  maxSize: apiLimits.requestBytes,
  onError() {
    throw new AreError('invalid', `The request is over ${apiLimits.requestBytes / MiB} MiB.`)
  },
})

export function parseBody(text: string): unknown {
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (error) {
    throw new AreError('invalid', `The request's body is not JSON: ${messageOf(error)}.`)
  }
}
