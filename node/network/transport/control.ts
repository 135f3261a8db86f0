import type { Stream } from '@libp2p/interface'
import { type LengthPrefixedStream, lpStream } from '@libp2p/utils'
import { z } from 'zod'
import { bytesSchema, countSchema, pack, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { lengthReader, prefixBytes, writeFrame } from './framing.ts'
import { Refusal, refusalCauses } from './link-failure.ts'
import type { Channel } from './network.ts'

/** It has no version in its name, so that any two releases can tell each other theirs. */
export const helloProtocol = '/are/hello'

/** The streams of a link that open once the hellos are accepted. */
export const channelProtocols: Record<Channel, string> = {
  calls: '/are/calls/1.0.0',
  migrate: '/are/migrate/1.0.0',
}

/** What the protocols of applications' own streams begin with. */
export const appProtocolPrefix = '/are/apps/'

export const channels = Object.keys(channelProtocols) as Channel[]

/** The version of all that peers say to each other. Peers whose versions differ do not link. */
export const wireProtocol = 2

/** A hello gives the version as a range. */
export const spoken = { oldest: wireProtocol, newest: wireProtocol }

export const releaseSchema = z.string().regex(/^[\w.+-]{1,64}$/)

const speaker = {
  version: releaseSchema,
  protocol: z.object({ oldest: countSchema, newest: countSchema }),
}

// To refuse a peer by name, any release must read its `hello`, `join` and `refused`. So these keep
// their fields, and a field that is added to them needs a default.
const frameSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('hello'),
    ...speaker,
    credentials: bytesSchema,
    incarnation: z.string().max(128),
    /** Differs each time the peer starts. */
    run: z.string().max(128),
    /** The last stamp that it got from the other side. */
    stamp: bytesSchema.optional(),
    now: z.number(),
    /** Whether it wants the link to stand. */
    keeps: z.boolean().default(false),
  }),
  z.object({ kind: z.literal('join'), ...speaker, request: bytesSchema }),
  z.object({ kind: z.literal('welcome') }),
  z.object({
    kind: z.literal('refused'),
    reason: z.enum(refusalCauses).catch('membership'),
    // It is shown to the user, so it may hold no control codes.
    message: z.string().regex(/^\P{C}{1,1000}$/u),
  }),
  /** Another run has called with this peer's key. If this one lives, it answers with `twin`. */
  z.object({ kind: z.literal('challenge'), run: z.string().max(128) }),
  z.object({ kind: z.literal('twin'), proof: signedSchema }),
  z.object({ kind: z.literal('ready') }),
  z.object({ kind: z.literal('choice'), chosen: z.boolean() }),
  z.object({ kind: z.literal('news'), news: bytesSchema }),
  z.object({ kind: z.literal('heartbeat'), now: z.number() }),
  z.object({ kind: z.literal('received'), totalBytes: countSchema }),
  z.object({ kind: z.literal('keep'), keeps: z.boolean() }),
  z.object({ kind: z.literal('retire'), sent: countSchema, received: countSchema }),
  z.object({ kind: z.literal('stay') }),
  z.object({ kind: z.literal('retired') }),
])

export type ControlFrame = z.infer<typeof frameSchema>
export type FrameOf<Kind> = Extract<ControlFrame, { kind: Kind }>
export type LinkLifetimeFrame = FrameOf<'keep' | 'retire' | 'stay' | 'retired'>

export function decodeControlFrame(bytes: Uint8Array): ControlFrame {
  return unpack(bytes, frameSchema, 'A control frame')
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
    const frame = decodeControlFrame((await this.frames.read()).subarray())
    if (kinds.includes(frame.kind as Kind)) return frame as FrameOf<Kind>
    if (frame.kind === 'refused') throw new Refusal(frame.reason, frame.message)
    throw new Rejection(`A ${frame.kind} frame came in place of ${kinds.join(' or ')}.`)
  }
}
