// How the API reaches the workflow agents.
import { z } from 'zod'
import { consult } from '../../../doors/api/consulting.ts'
import { type Context, type Operation, operation } from '../../../doors/api/operation.ts'
import type { Call } from '../calls/call.ts'
import { repertoires } from '../calls/repertoires.ts'

export const filesInput = z
  .array(z.object({ deliverable: z.string().optional(), name: z.string(), base64: z.base64() }))
  .default([])

/** A change is a turn of the agent that answers for it. A look costs no turn, and makes no news. */
export async function call<Schema extends z.ZodType<object>, Answer>(
  context: Context<never>,
  wanted: Call<Schema, Answer>,
  input: z.output<Schema>,
): Promise<Answer> {
  if (!wanted.changes) return wanted.run(input, context.workflow, () => {})
  for (const [agent, calls] of Object.entries(repertoires)) {
    const [name] = Object.entries(calls).find(([, each]) => (each as Call) === wanted) ?? []
    if (name === undefined) continue
    const request = { performative: 'request', content: { ...input, call: name } }
    const fullName = context.core.builtIns.start(agent)
    return (await consult(context, fullName, request)) as Answer
  }
  throw new Error('No agent has that call')
}

export function served<Schema extends z.ZodType<object>, Answer>(
  wanted: Call<Schema, Answer>,
): Operation<Schema, Answer> {
  return operation({ input: wanted.input, run: (input, context) => call(context, wanted, input) })
}
