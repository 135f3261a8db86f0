import { z } from 'zod'
import { chunkBytes } from '../crypto/bundle.ts'
import { hashSchema } from '../crypto/hash.ts'
import { bytesSchema, countSchema, pack, unpack } from '../crypto/packing.ts'
import { signedSchema } from '../crypto/signed.ts'
import { piecesSchema } from './pieces.ts'
import { logSchema, positionSchema } from './position.ts'
import { settledSchema } from './settled.ts'

/** Each attempt to move has its own id, counted by the sender. */
const id = countSchema
const reason = z.string().max(4096)
const pieceBytes = bytesSchema.refine(bytes => bytes.length <= chunkBytes, 'too long')

const verdictSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('resumed') }),
  z.object({
    kind: z.literal('failed'),
    reason,
    /** A new attempt may fare better. */
    transient: z.boolean(),
    /** Set if all that stands in the way is its owner's budget, which may allow it after this long. */
    waitMs: countSchema.optional(),
    /** Set if the receiver knows of a newer copy. */
    newer: positionSchema.optional(),
  }),
  /** One side has gone back in time, so the receiver cannot say what it once answered. */
  z.object({ kind: z.literal('unknown') }),
])

const time = z
  .number()
  .min(-(2 ** 52))
  .max(2 ** 52)

/** A peer's clocks at one moment. The times in an agent's data mean nothing without it. */
export const clockReadingSchema = z.object({ date: time, now: time, timersLeadMs: time })

export type ClockReading = z.infer<typeof clockReadingSchema>

const offerSchema = z.object({
  port: z.literal('requestToSend'),
  id,
  /** The receiver's incarnation when the attempt began. */
  incarnation: z.string().max(64),
  launch: signedSchema,
  bundle: signedSchema,
  /** Its last entry is the sender's, and names the agent, its epoch and the hop. */
  log: logSchema,
  dataHash: hashSchema,
  dataBytes: z.int().positive(),
  clock: clockReadingSchema,
  /** All of a small agent's data: the answer to its one `transferData`, given in advance. */
  enclosed: pieceBytes.optional(),
  /** For a receiver that may have some of them. Without it, the data is pulled in equal chunks. */
  pieces: piecesSchema.optional(),
})

const senderFrameSchema = z.discriminatedUnion('port', [
  offerSchema,
  z.object({ port: z.literal('resource'), id, hash: hashSchema, bytes: pieceBytes }),
  z.object({ port: z.literal('data'), id, offset: countSchema, bytes: pieceBytes }),
  z.object({ port: z.literal('settled'), settled: settledSchema }),
])

const receiverFrameSchema = z.discriminatedUnion('port', [
  z.object({ port: z.literal('beginTransfer'), id, refusal: verdictSchema.optional() }),
  z.object({ port: z.literal('transferResource'), id, hash: hashSchema }),
  z.object({
    port: z.literal('transferData'),
    id,
    offset: countSchema,
    length: countSchema.max(chunkBytes).optional(),
  }),
  z.object({ port: z.literal('endTransfer'), id, verdict: verdictSchema }),
])

/** The stamp says how far the sending peer's history had come. The hand-over does not read it. */
const header = { version: z.literal(1), stamp: bytesSchema.optional() }

const frameSchema = z.discriminatedUnion('role', [
  z.object({ ...header, role: z.literal('sender'), body: senderFrameSchema }),
  z.object({ ...header, role: z.literal('receiver'), body: receiverFrameSchema }),
])

export type Verdict = z.infer<typeof verdictSchema>
export type Offer = z.infer<typeof offerSchema>
export type SenderFrame = z.infer<typeof senderFrameSchema>
export type ReceiverFrame = z.infer<typeof receiverFrameSchema>
export type Frame = (
  | { role: 'sender'; body: SenderFrame }
  | { role: 'receiver'; body: ReceiverFrame }
) & { stamp?: Uint8Array }

export function encodeFrame(frame: Frame): Uint8Array {
  return pack({ version: 1, ...frame })
}

export function decodeFrame(bytes: Uint8Array): Frame {
  return unpack(bytes, frameSchema, 'A migration frame')
}
