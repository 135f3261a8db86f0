import { z } from 'zod'
import { hashOf, hashSchema } from './hash.ts'
import { publicKeySchema } from './keys.ts'
import { countSchema } from './packing.ts'
import { type Signed, SignedKind } from './signed.ts'

const entrySchema = z.object({
  /** A `begin` is signed by the home for a launch or a recovery, and by the host for a child. */
  kind: z.enum(['begin', 'move', 'end']),
  name: z.string(),
  born: countSchema,
  epoch: countSchema,
  /** The agent's hop count once the entry has taken effect. */
  hop: countSchema,
  /** The peer that has the agent from then on. */
  next: publicKeySchema,
  /** The state that the signer received, unless the agent began there. */
  stateIn: hashSchema.optional(),
  /** The state that the signer passed on. For an `end`, the outcome. */
  stateOut: hashSchema.optional(),
  /** That of the launch that a move passed on. A host of the first release leaves it out. */
  revision: countSchema.optional(),
  previous: hashSchema.optional(),
  at: countSchema,
})

/** One link of an agent's travel log. Only the last few travel; the home collects them. */
export type TravelEntry = z.infer<typeof entrySchema>

export const signedTravelEntry = new SignedKind('travel log', entrySchema)

export interface Link {
  signed: Signed
  entry: TravelEntry
}

export const linkOf = (signed: Signed): Link => ({ signed, entry: signedTravelEntry.read(signed) })

/** Says why a move or an end cannot come right after another entry, if it cannot. */
export function breakBetween(before: Link, { signed, entry }: Link): string | undefined {
  const { name, born, epoch, hop, kind, next, stateOut } = before.entry
  const isMove = entry.kind === 'move'
  if (entry.name !== name || entry.born !== born || entry.epoch !== epoch)
    return 'it changes agents'
  if (kind === 'end' || entry.kind === 'begin') return 'it goes on past an end'
  if (signed.signer !== next) return 'it is signed by a peer that was not given the agent'
  if (entry.hop !== hop + Number(isMove) || isMove === (entry.next === next))
    return 'it miscounts hops'
  if (entry.previous !== hashOf(before.signed.bytes)) return 'it does not follow the entry before'
  if (entry.stateIn !== stateOut) return 'the state received is not the state passed on'
  return undefined
}
