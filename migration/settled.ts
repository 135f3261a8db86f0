import { z } from 'zod'
import { countSchema } from '../crypto/packing.ts'

export const settledSchema = z.object({
  below: countSchema,
  except: z.array(countSchema).max(1024),
})

/** The transfers that a sender has settled on its disk, and so will never ask about again. */
export type Settled = z.infer<typeof settledSchema>

export const nothingSettled: Settled = { below: 0, except: [] }

export function isSettled(settled: Settled, id: number): boolean {
  return id < settled.below && !settled.except.includes(id)
}

/** Notices may come late or twice, and what was settled once stays so. */
export function mergeSettled(one: Settled, other: Settled): Settled {
  const [older, newer] = one.below <= other.below ? [one, other] : [other, one]
  return { below: newer.below, except: newer.except.filter(id => !isSettled(older, id)) }
}
