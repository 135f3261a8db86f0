// A call is one thing that can be asked of a stationary workflow agent, by mail or through the API.

import { z } from 'zod'
import { priorities } from '../../../../agents/apps/workflow/formats/views.ts'
import type { Hash } from '../../../../crypto/hash.ts'
import { workflowLimits as limits } from '../limits.ts'
import type { Deed } from '../record/acts.ts'
import type { Run } from '../record/run.ts'
import type { Workflow } from '../workflow.ts'

/** Takes writes, which are made in the batch of the agent's turn. */
export type Later = (write: () => void) => void

export interface Call<Schema extends z.ZodType = z.ZodType, Answer = unknown> {
  input: Schema
  /** It changes something, so only this peer's person may ask for it. */
  changes: boolean
  run(input: z.output<Schema>, workflow: Workflow, later: Later): Answer | Promise<Answer>
}

export function reading<Schema extends z.ZodType, Answer>(
  input: Schema,
  run: (input: z.output<Schema>, workflow: Workflow) => Answer,
): Call<Schema, Answer> {
  return { input, changes: false, run }
}

export function changing<Schema extends z.ZodType, Answer>(
  input: Schema,
  run: (input: z.output<Schema>, workflow: Workflow, later: Later) => Answer | Promise<Answer>,
): Call<Schema, Answer> {
  return { input, changes: true, run }
}

export const nameInput = z.string().trim().min(1).max(limits.textChars)
export const labelInput = z.string().trim().min(1).max(limits.nameChars)
export const textInput = z.string().trim().max(limits.textChars)
export const priorityInput = z.enum(priorities)
export const dueInput = z
  .union([z.iso.date(), z.iso.datetime({ offset: true, local: true })], {
    error: 'must be a date such as 2030-01-31, or a time such as 2030-01-31T17:00',
  })
  .refine(due => due >= '1971' && due < '9999', 'is out of range')

/** A bare date means the end of that day, where this peer is. */
export function dueAtOf(due: string | undefined): number | undefined {
  return due === undefined ? undefined : Date.parse(due.includes('T') ? due : `${due}T23:59:59`)
}

/** Signs an act now, and stores it with the turn. Returns its id. */
export function enact({ records }: Workflow, run: Run, deed: Deed, later: Later): Hash {
  const parcel = records.sign(run, deed)
  later(() => records.add(parcel))
  return parcel.id
}
