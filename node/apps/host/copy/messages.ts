// What the peers of a copy say to each other. README.md has the order.
import { z } from 'zod'
import { hashSchema } from '../../../../crypto/hash.ts'
import { publicKeySchema } from '../../../../crypto/keys.ts'
import { countSchema, pack, unpack } from '../../../../crypto/packing.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { AreError, errorCodes } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import { agentNameSchema } from '../../../kernel/persistence/resident.ts'
import { visitedSchema } from '../../../kernel/persistence/visited.ts'
import { type FrameStream, lengthOf, type Pieces } from '../../../network/transport/frame-stream.ts'
import { FileError, type FileErrorCode } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { copyLimits } from './limits.ts'

export const copyProtocol = 'copy/1.0.0'

const text = z.string().max(fileLimits.pathChars)
const askerSchema = z.object({
  agent: agentNameSchema,
  owner: publicKeySchema,
  visited: visitedSchema,
})
const inShare = { asker: askerSchema, share: text, path: text }

export type Asker = z.infer<typeof askerSchema>

export const offerCall = defineCall({
  name: 'copy-offer',
  request: z.object({ ...inShare, to: publicKeySchema }),
  answer: z.object({ ticket: z.uuid(), isFolder: z.boolean() }),
})

/** It does nothing, but any call opens the link with a member that is on standby. */
export const knockCall = defineCall({ name: 'copy-knock', request: z.null(), answer: z.null() })

const pullSchema = z.object({
  from: publicKeySchema,
  ticket: z.uuid(),
  isFolder: z.boolean(),
  /** The source's own name, for a target that is the folder to copy into. */
  name: text,
  isInside: z.boolean(),
})

export type Pull = z.infer<typeof pullSchema>

const totalsSchema = z.object({
  files: countSchema,
  bytes: countSchema,
  /** Links to folders or out of the source, special files, and what belongs to the peer itself. */
  skipped: z
    .object({ count: countSchema, paths: z.array(text).max(copyLimits.skippedPaths) })
    .optional(),
})

export type Copied = z.infer<typeof totalsSchema>

const progressSchema = z.object({
  files: countSchema,
  bytes: countSchema,
  totalFiles: countSchema,
  totalBytes: countSchema,
  /** Of `bytes`, those that the target had already. */
  keptBytes: countSchema,
})

export type CopyProgress = z.infer<typeof progressSchema>

/** A path leads from the source, so a source that is a file has the empty one. A folder has no size. */
const entrySchema = z.object({ path: text, sizeBytes: countSchema.optional() })

export type Listed = z.infer<typeof entrySchema>

const heldSchema = z.object({ hash: hashSchema.optional(), partialBytes: countSchema })

export type Held = z.infer<typeof heldSchema>

const page = <T>(item: z.ZodType<T>): z.ZodType<T[]> => z.array(item).max(copyLimits.pageEntries)
const kind = <Kind extends string>(name: Kind): z.ZodLiteral<Kind> => z.literal(name)

const messageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: kind('order'), ...inShare, pull: pullSchema }),
  z.object({ kind: kind('progress'), progress: progressSchema }),
  z.object({ kind: kind('copied'), copied: totalsSchema }),
  z.object({ kind: kind('pull'), ticket: z.uuid() }),
  z.object({ kind: kind('tree'), totals: totalsSchema }),
  z.object({ kind: kind('page'), entries: page(entrySchema) }),
  z.object({ kind: kind('held'), files: page(heldSchema) }),
  z.object({ kind: kind('same') }),
  z.object({ kind: kind('file'), offset: countSchema, sizeBytes: countSchema, mode: countSchema }),
  z.object({ kind: kind('written') }),
  z.object({ kind: kind('hash'), hash: hashSchema }),
  z.object({ kind: kind('done') }),
  z.object({ kind: kind('error'), code: z.string().max(32), message: z.string().max(8192) }),
])

type Message = z.infer<typeof messageSchema>

export type MessageOf<Kind extends Message['kind']> = Extract<Message, { kind: Kind }>

/** A frame's first byte tells a message from a block of a file. */
const tags = { message: 0, block: 1 }

export function tell(stream: FrameStream, message: Message): void {
  stream.send(Buffer.concat([Uint8Array.of(tags.message), pack(message)]))
}

/** Throws the other end's error, if that is what comes. */
export async function hear<Kind extends Message['kind']>(
  stream: FrameStream,
  ...kinds: Kind[]
): Promise<MessageOf<Kind>> {
  const message = messageIn(await stream.receive())
  if (kinds.includes(message.kind as Kind)) return message as MessageOf<Kind>
  throw new Rejection(`A copy needed "${kinds.join('" or "')}", and got "${message.kind}".`)
}

/** Room for a block, behind its tag. */
export function blockFrame(): Buffer {
  const frame = Buffer.allocUnsafe(1 + copyLimits.blockBytes)
  frame[0] = tags.block
  return frame
}

export async function hearBlock(stream: FrameStream, mostBytes: number): Promise<Pieces> {
  const frame = await stream.receive()
  const [first, ...rest] = frame
  if (first?.[0] !== tags.block)
    throw new Rejection(`A file was cut off by "${messageIn(frame).kind}".`)
  const block = [first.subarray(1), ...rest]
  if (lengthOf(block) > 0 && lengthOf(block) <= mostBytes) return block
  throw new Rejection('A block of a copy does not fit its file.')
}

function messageIn(pieces: Pieces): Exclude<Message, { kind: 'error' }> {
  const frame = Buffer.concat(pieces)
  if (frame[0] !== tags.message) throw new Rejection('A block of a copy came out of turn.')
  const message = unpack(frame.subarray(1), messageSchema, 'A message of a copy')
  if (message.kind !== 'error') return message
  const code = errorCodes.find(known => known === message.code)
  throw code
    ? new AreError(code, message.message)
    : new FileError(message.code as FileErrorCode, message.message)
}
