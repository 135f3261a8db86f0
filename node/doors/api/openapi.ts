import { z } from 'zod'
import { errorCodes } from '../../errors.ts'
import { release } from '../../release.ts'
import type { Operation } from './operation.ts'
import { type OperationName, operations } from './operations.ts'

const failureSchema = z.object({
  error: z.object({ code: z.enum(errorCodes), message: z.string() }),
})

const lineSchema = z
  .union([z.object({ progress: z.unknown() }), z.object({ result: z.unknown() }), failureSchema])
  .describe('One line. Any number of `progress` lines come before the one `result` or `error`.')

const named = (name: string): object => ({ schema: { $ref: `#/components/schemas/${name}` } })

/** The API in OpenAPI 3.1. Each request's schema is the one that checks it. */
export function describeApi(url: string): object {
  const names = Object.keys(operations) as OperationName[]
  return {
    openapi: '3.1.0',
    info: {
      title: 'ARE',
      version: release,
      description: "A peer's API. Paths are absolute and on the peer's machine.",
    },
    servers: [{ url }],
    security: [{ token: [] }],
    paths: Object.fromEntries(names.map(name => [`/v1/${name}`, { post: describe(name) }])),
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: "From api.json in the peer's home." },
      },
      schemas: { Failure: jsonSchemaOf(failureSchema), Line: jsonSchemaOf(lineSchema) },
    },
  }
}

function describe(name: OperationName): object {
  const { summary, input, isEndless, isForConsole } = operations[name] as Omit<
    Operation<never>,
    'run'
  >
  const schema = jsonSchemaOf(input)
  return {
    operationId: name,
    summary,
    ...(isForConsole && {
      description: "For this release's console. Any release may change or remove it.",
      'x-internal': true,
    }),
    requestBody: {
      required: !input.safeParse({}).success,
      content: { 'application/json': { schema } },
    },
    responses: {
      200: {
        description: isEndless
          ? 'Progress, until the caller closes the connection.'
          : 'The answer; with `Accept: application/x-ndjson`, progress and then the answer.',
        content: {
          ...(!isEndless && { 'application/json': { schema: { type: ['object', 'array'] } } }),
          'application/x-ndjson': named('Line'),
        },
      },
      default: { description: 'A failure.', content: { 'application/json': named('Failure') } },
    },
  }
}

function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: 'input' })
  return described
}
