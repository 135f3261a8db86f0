import { type Context, Hono } from 'hono'
import { bearerAuth } from 'hono/bearer-auth'
import { bodyLimit } from 'hono/body-limit'
import { HTTPException } from 'hono/http-exception'
import { stream } from 'hono/streaming'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { AreError, type ErrorCode, messageOf } from '../../errors.ts'
import { apiLimits, MiB } from '../../limits.ts'
import type { PeerParts } from './operation.ts'
import { type Caller, type OperationName, operations, perform } from './operations.ts'
import { sameSiteOnly } from './origin.ts'

export interface Failure {
  code: ErrorCode
  message: string
}

/** With `Accept: application/x-ndjson`, any number of progress lines and then one of the others. */
export type Line = { progress: unknown } | { result: unknown } | { error: Failure }

const statuses: Record<ErrorCode, ContentfulStatusCode> = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  internal: 500,
  unreachable: 503,
  timeout: 504,
  disk: 507,
}

export function routesFor(parts: PeerParts, token: string): Hono {
  const explain = (error: unknown, { req }: Context): Failure => {
    if (error instanceof AreError) return { code: error.code, message: error.message }
    if (!req.raw.signal.aborted)
      parts.core.log.error({ err: error, path: req.path }, 'A request failed')
    return {
      code: 'internal',
      message: `The peer failed: ${messageOf(error)}. Its log has the details.`,
    }
  }
  const tooLarge = (): never => {
    throw new AreError('invalid', `The request is over ${apiLimits.requestBytes / MiB} MiB.`)
  }

  const app = new Hono()
  app.use(sameSiteOnly(parts.apiUrl()))
  app.use(
    '/v1/*',
    bearerAuth({ token }),
    bodyLimit({ maxSize: apiLimits.requestBytes, onError: tooLarge }),
  )
  for (const name of Object.keys(operations) as OperationName[]) {
    app.post(`/v1/${name}`, async context => {
      const input = parseBody(await context.req.text())
      const run = (onProgress?: Caller<unknown>['onProgress']): Promise<unknown> =>
        perform(parts, name, input as never, { signal: context.req.raw.signal, onProgress })
      if (context.req.header('accept') !== 'application/x-ndjson')
        return context.json((await run()) as object)
      context.header('content-type', 'application/x-ndjson')
      return stream(context, async lines => {
        const write = (line: Line): Promise<unknown> => lines.writeln(JSON.stringify(line))
        await run(progress => void write({ progress })).then(
          result => write({ result }),
          error => write({ error: explain(error, context) }),
        )
      })
    })
  }
  app.notFound(({ req }) => {
    throw new AreError(
      'not-found',
      `This peer has no ${req.method} ${req.path}. It may run another release of ARE.`,
    )
  })
  app.onError((thrown, context) => {
    if (thrown instanceof HTTPException) {
      const message =
        "Send the token from api.json in the peer's home as `Authorization: Bearer TOKEN`."
      return context.json({ error: { code: 'forbidden', message } }, 401)
    }
    const error = explain(thrown, context)
    return context.json({ error }, statuses[error.code])
  })
  return app
}

function parseBody(text: string): unknown {
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (error) {
    throw new AreError('invalid', `The request's body is not JSON: ${messageOf(error)}.`)
  }
}
