// How the API reaches the workflow agents.

import { z } from 'zod'
import type { Operation } from '../../../doors/api/operation.ts'
import { consult } from '../../consulting.ts'
import type { Call } from '../calls/call.ts'
import { repertoires } from '../calls/repertoires.ts'
import { type Context, operation, type WorkflowParts } from '../parts.ts'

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
    const fullName = context.host.builtIns.start(agent)
    return (await consult(context, fullName, request)) as Answer
  }
  throw new Error('No agent has that call')
}

export function served<Schema extends z.ZodType<object>, Answer>(
  summary: string,
  wanted: Call<Schema, Answer>,
): Operation<WorkflowParts, Schema, Answer> {
  return operation({
    summary,
    input: wanted.input,
    run: (input, context) => call(context, wanted, input),
  })
}

/** Gives a change's answer, and drops its writes. */
export function previewed<Schema extends z.ZodType<object>, Answer>(
  summary: string,
  wanted: Call<Schema, Answer>,
): Operation<WorkflowParts, Schema, Answer> {
  return served(summary, { ...wanted, changes: false })
}
