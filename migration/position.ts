import { z } from 'zod'
import { publicKeySchema } from '../crypto/keys.ts'
import { countSchema } from '../crypto/packing.ts'
import { signedSchema } from '../crypto/signed.ts'

/** The last entries of a travel log: as few as prove where the agent is. */
export const logSchema = z.array(signedSchema).max(3)

export const positionSchema = z.object({
  born: countSchema,
  /** Rises by one each time that the agent is recovered from a copy. */
  epoch: countSchema,
  hop: countSchema,
  peer: publicKeySchema,
  ended: z.boolean(),
  log: logSchema,
})

/** Where the bearer of a name was. It is only ever made by a peer that owned the agent there. */
export type Position = z.infer<typeof positionSchema>

export function isNewer(position: Position, than: Position | undefined): boolean {
  if (!than) return true
  const order =
    position.born - than.born ||
    position.epoch - than.epoch ||
    position.hop - than.hop ||
    Number(position.ended) - Number(than.ended)
  return order > 0
}
