import type { Stream } from '@libp2p/interface'
import { type LengthPrefixedStream, lpStream } from '@libp2p/utils'
import { z } from 'zod'
import { bytesSchema, countSchema, pack, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import { lengthReader, prefixBytes, writeFrame } from './framing.ts'
import { Refusal, refusalCauses } from './link-failure.ts'
import type { Channel } from './network.ts'

/** It has no version in its name, so that any two releases can tell each other theirs. */
export const helloProtocol = '/are/hello'

export type StreamName = Channel | 'gossip'

/** The streams of a link that open once the hellos are accepted. */
export const streamProtocols: Record<StreamName, string> = {
  calls: '/are/calls/1.0.0',
  migrate: '/are/migrate/1.0.0',
  gossip: '/are/gossip/1.0.0',
}

export const streamNames = Object.keys(streamProtocols) as StreamName[]

/** The range of link protocol versions that this release speaks. */
export const spoken = { oldest: 1, newest: 1 }

export const releaseSchema = z.string().regex(/^[\w.+-]{1,64}$/)

const speaker = {
  version: releaseSchema,
  protocol: z.object({ oldest: countSchema, newest: countSchema }),
}

// Later releases may add fields and kinds, which this one ignores.
const frameSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('hello'),
    ...speaker,
    credentials: bytesSchema,
    incarnation: z.string().max(128),
    /** Differs each time the peer starts. */
    run: z.string().max(128),
    now: z.number(),
    /** Whether it wants the link to stand. A release without this keeps every link. */
    keeps: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('join'), ...speaker, request: bytesSchema }),
  z.object({ kind: z.literal('welcome') }),
  z.object({
    kind: z.literal('refused'),
    reason: z.enum(refusalCauses).catch('membership'),
    // It is shown to the user, so it may hold no control codes.
    message: z.string().regex(/^\P{C}{1,1000}$/u),
  }),
  z.object({ kind: z.literal('ready') }),
  z.object({ kind: z.literal('choice'), chosen: z.boolean() }),
  z.object({ kind: z.literal('news'), news: bytesSchema }),
  z.object({ kind: z.literal('heartbeat'), now: z.number() }),
  z.object({ kind: z.literal('keep'), keeps: z.boolean() }),
  z.object({ kind: z.literal('retire'), sent: countSchema, received: countSchema }),
  z.object({ kind: z.literal('stay') }),
  z.object({ kind: z.literal('retired') }),
])

export type ControlFrame = z.infer<typeof frameSchema>
export type FrameOf<Kind> = Extract<ControlFrame, { kind: Kind }>

const kindSchema = z.object({ kind: z.string() })
const knownKinds = new Set<string>(frameSchema.options.map(option => option.shape.kind.value))

/** Undefined for a kind of frame that this release does not know. */
export function decodeControlFrame(bytes: Uint8Array): ControlFrame | undefined {
  const what = 'A control frame'
  const { kind } = unpack(bytes, kindSchema, what)
  return knownKinds.has(kind) ? unpack(bytes, frameSchema, what) : undefined
}

/** The `/are/hello` stream: first the handshake, then the snapshot, and heartbeats for as long as the link lives. */
export class Control {
  private readonly frames: LengthPrefixedStream

  constructor(private readonly stream: Stream) {
    this.frames = lpStream(stream, {
      lengthDecoder: lengthReader(networkLimits.controlFrameBytes),
      maxLengthLength: prefixBytes,
    })
  }

  send(frame: ControlFrame): void {
    writeFrame(this.stream, pack(frame))
  }

  /** Reads the next frame, which must be of one of these kinds. It may throw a `Refusal`. */
  async read<Kind extends ControlFrame['kind']>(...kinds: Kind[]): Promise<FrameOf<Kind>> {
    let frame: ControlFrame | undefined
    while (!frame) frame = decodeControlFrame((await this.frames.read()).subarray())
    if (kinds.includes(frame.kind as Kind)) return frame as FrameOf<Kind>
    if (frame.kind === 'refused') throw new Refusal(frame.reason, frame.message)
    throw new Rejection(`A ${frame.kind} frame came in place of ${kinds.join(' or ')}.`)
  }
}
