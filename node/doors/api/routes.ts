import { Hono } from 'hono'
import { bearerAuth } from 'hono/bearer-auth'
import { HTTPException } from 'hono/http-exception'
import { stream } from 'hono/streaming'
import { AreError } from '../../errors.ts'
import { metricsRoutes } from '../metrics/routes.ts'
import { registryRoutes } from '../npm/routes.ts'
import { limitedBody, parseBody } from './body.ts'
import { explain, type Failure, statuses } from './failure.ts'
import type { PeerParts } from './operation.ts'
import { type Caller, type OperationName, operations, perform } from './operations.ts'
import { sameSiteOnly } from './origin.ts'

/** With `Accept: application/x-ndjson`, any number of progress lines and then one of the others. */
export type Line = { progress: unknown } | { result: unknown } | { error: Failure }

export function routesFor(parts: PeerParts, token: string): Hono {
  const app = new Hono()
  // First, because these have their own rules of access and their own forms of errors.
  app.route('/npm', registryRoutes(parts, token))
  app.route('/metrics', metricsRoutes(parts, token))
  app.use(sameSiteOnly(parts.apiUrl()))
  app.use('/v1/*', bearerAuth({ token }), limitedBody)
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
          error => write({ error: explain(error, context, parts.core.log) }),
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
    const error = explain(thrown, context, parts.core.log)
    return context.json({ error }, statuses[error.code])
  })
  return app
}
