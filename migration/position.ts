import { z } from 'zod'
import { publicKeySchema } from '../crypto/keys.ts'
import { countSchema } from '../crypto/packing.ts'

export const positionSchema = z.object({
  born: countSchema,
  /** Rises by one each time that the agent is recovered from a copy. */
  epoch: countSchema,
  hop: countSchema,
  peer: publicKeySchema,
  ended: z.boolean(),
})

/** Where the bearer of a name was. It is only ever made by a peer that owned the agent there. */
export type Position = z.infer<typeof positionSchema>

export function isNewer(position: Position, than: Position | undefined): boolean {
  if (!than) return true
  const order =
    position.born - than.born ||
    position.epoch - than.epoch ||
    Number(position.ended) - Number(than.ended) ||
    position.hop - than.hop
  return order > 0
}
