import { z } from 'zod'
import { errorCodes } from '../../errors.ts'
import { release } from '../../release.ts'
import { readAnswerSchemas } from './answers.ts'
import type { Operation } from './operation.ts'
import { type OperationName, operations } from './operations.ts'

const failureSchema = z.object({
  error: z.object({ code: z.enum(errorCodes), message: z.string() }),
})

const named = (name: string): object => ({ $ref: `#/components/schemas/${name}` })

/** The API in OpenAPI 3.1. A request's schema is the one that checks it, and an answer's is its type. */
export function describeApi(url: string): object {
  const names = Object.keys(operations) as OperationName[]
  const answers = readAnswerSchemas()
  const schemas: Record<string, object> = { ...answers.components }
  const paths: Record<string, object> = {}
  for (const name of names) {
    // A development build may know an operation that the last full build did not.
    const parts = Object.entries(answers.operations[name] ?? { result: {}, progress: {} })
    for (const [part, schema] of parts) schemas[`${name}.${part}`] = schema
    paths[`/v1/${name}`] = {
      post: describe(
        name,
        parts.map(([part]) => part),
      ),
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'ARE',
      version: release,
      description: "A peer's API. Paths are absolute and on the peer's machine.",
    },
    servers: [{ url }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: "From api.json in the peer's home." },
      },
      schemas: { ...schemas, Failure: jsonSchemaOf(failureSchema) },
    },
  }
}

/** `parts` says whether it has a `result`, `progress` or both. */
function describe(name: OperationName, parts: string[]): object {
  const { summary, input, isEndless, isForConsole } = operations[name] as Omit<
    Operation<never>,
    'run'
  >
  const schema = jsonSchemaOf(input)
  const lines = parts.map(part => ({
    type: 'object',
    properties: { [part]: named(`${name}.${part}`) },
    required: [part],
  }))
  const line = {
    description:
      'One line. Any number of `progress` lines come before the one `result` or `error`.',
    anyOf: [...lines, named('Failure')],
  }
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
          ...(!isEndless && { 'application/json': { schema: named(`${name}.result`) } }),
          'application/x-ndjson': { schema: line },
        },
      },
      default: {
        description: 'A failure.',
        content: { 'application/json': { schema: named('Failure') } },
      },
    },
  }
}

function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: 'input' })
  return described
}
