// The duplicate filter. Batches always begin at the front of the sender's queue, so one number for
// each sender is enough: whatever lies at or below it has arrived or has been given up.
import { z } from 'zod'
import { countSchema } from '../../../crypto/packing.ts'
import type { Letter } from './letter.ts'

export const markSchema = z.object({
  epoch: countSchema,
  seq: countSchema,
  /** The latest time that any letter taken from this sender was sent at. */
  sentAt: z.number(),
  /** The place of the sender's last message among all that the inbox has taken. */
  number: countSchema,
})

export type Mark = z.infer<typeof markSchema>

export interface Admission {
  /** The last letter at the front of the batch that must not be taken. */
  through: number
  /** Those letters may be new, but the mark that could tell was dropped to bound the filter. */
  forgotten: boolean
  fresh: Letter[]
}

export function admit(
  mark: Mark | undefined,
  epoch: number,
  letters: Letter[],
  forgottenThrough = -Infinity,
): Admission {
  const isStale = ({ seq, sentAt }: Letter): boolean => {
    if (!mark) return sentAt <= forgottenThrough
    return epoch < mark.epoch || (epoch === mark.epoch && seq <= mark.seq)
  }
  const stale = letters.findLastIndex(isStale)
  return {
    through: letters[stale]?.seq ?? 0,
    forgotten: !mark && stale >= 0,
    fresh: letters.slice(stale + 1),
  }
}
