// The duplicate filter. Batches always begin at the front of the sender's queue, so while the sender
// stays in one start of one peer, one number is enough: whatever lies at or below it has arrived or
// has been given up. A sender whose disk has gone back in time gives the same numbers to new letters,
// so across a restart or a move a letter is a repeat only if its origin is known too.
import { z } from 'zod'
import { countSchema } from '../../../crypto/packing.ts'
import { mailLimits } from '../../limits.ts'
import { type Letter, originSchema, type Sender } from './letter.ts'

const takenSchema = z.object({
  epoch: countSchema,
  seq: countSchema,
  /** The latest time that any letter taken from this sender was sent at. */
  sentAt: z.number(),
  /** Where the sender was when it delivered the last one. Marks of 0.2.0 lack these three. */
  hop: countSchema.optional(),
  via: originSchema.optional(),
  /** The last number that was taken from each recent origin, the oldest first. */
  origins: z.array(z.tuple([originSchema, countSchema])).optional(),
})

/** What has been taken from one sender. */
export type Taken = z.infer<typeof takenSchema>

export const markSchema = takenSchema.extend({
  /** The place of the sender's last message among all that the inbox has taken. */
  number: countSchema,
  /** By the clock of the inbox's host. Marks of 0.2.0 lack it. */
  takenAt: z.number().optional(),
})

export type Mark = z.infer<typeof markSchema>

/** The home's records of 0.2.0 have no time. */
type Known = Omit<Taken, 'sentAt'> & { sentAt?: number }

type Source = Pick<Sender, 'epoch' | 'origin'> & { position?: { hop: number } }

export interface Admission {
  /** The last letter at the front of the batch that must not be taken. */
  through: number
  /** Those letters may be new, but the filter cannot tell, and so their sender must hear of a failure. */
  forgotten: boolean
  fresh: Letter[]
}

export function admit(
  mark: Known | undefined,
  sender: Source,
  letters: Letter[],
  forgottenThrough = -Infinity,
): Admission {
  const upTo = (count: number, forgotten: boolean): Admission => ({
    through: letters[count - 1]?.seq ?? 0,
    forgotten: forgotten && count > 0,
    fresh: letters.slice(count),
  })
  if (!mark) return upTo(letters.findLastIndex(it => it.sentAt <= forgottenThrough) + 1, true)
  if (sender.epoch > mark.epoch) return upTo(0, false)
  // The frame is late, or comes from a copy that has been overtaken.
  if (sender.epoch < mark.epoch || hopOf(sender) < (mark.hop ?? 0))
    return upTo(letters.length, true)
  const firstNew = letters.findIndex(letter => !isRepeat(mark, sender, letter))
  return upTo(firstNew < 0 ? letters.length : firstNew, false)
}

/** `letters` is the front of a batch, up to the last one that was taken. */
export function takenAfter(mark: Known | undefined, sender: Source, letters: Letter[]): Taken {
  const hop = hopOf(sender)
  // Letters that are sent again were all in this batch. Earlier origins serve a sender that goes back.
  const isSameStay = mark?.epoch === sender.epoch && hop === (mark.hop ?? 0)
  const origins = new Map(isSameStay ? originsOf(mark).slice(-mailLimits.filterOrigins) : [])
  let seq = 0
  let sentAt = mark?.sentAt ?? -Infinity
  for (const letter of letters) {
    const { origin = '' } = letter
    seq = letter.seq
    sentAt = Math.max(sentAt, letter.sentAt)
    origins.delete(origin)
    origins.set(origin, seq)
  }
  return { epoch: sender.epoch, seq, sentAt, hop, via: sender.origin, origins: [...origins] }
}

function isRepeat(mark: Known, sender: Source, { seq, sentAt, origin = '' }: Letter): boolean {
  // A process that is resumed from a snapshot keeps its start, and only its clock may show the gap.
  const isLater = sentAt > (mark.sentAt ?? Infinity)
  if (sender.origin === mark.via) return seq <= mark.seq && !(isLater && origin === mark.via)
  return !isLater && originsOf(mark).some(([known, last]) => known === origin && seq <= last)
}

function originsOf({ origins, seq }: Known): [string, number][] {
  return origins ?? [['', seq]]
}

function hopOf({ position }: Source): number {
  return position?.hop ?? 0
}
