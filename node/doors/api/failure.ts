import type { Context } from 'hono'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { AreError, type ErrorCode, messageOf } from '../../errors.ts'
import type { Log } from '../../platform/log.ts'

export interface Failure {
  code: ErrorCode
  message: string
}

export const statuses: Record<ErrorCode, ContentfulStatusCode> = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  internal: 500,
  unreachable: 503,
  timeout: 504,
  disk: 507,
}

export function explain(error: unknown, { req }: Context, log: Log): Failure {
  if (error instanceof AreError) return { code: error.code, message: error.message }
  if (!req.raw.signal.aborted) log.error({ err: error, path: req.path }, 'A request failed')
  return {
    code: 'internal',
    message: `The peer failed: ${messageOf(error)}. Its log has the details.`,
  }
}
