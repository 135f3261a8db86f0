import { hash } from 'node:crypto'
import { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { bytesSchema, conform, countSchema, pack, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { AreError, errorCodes } from '../../errors.ts'
import { callLimits, MiB, networkLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { afterNoAnswer } from '../../network/transport/answer-timer.ts'
import type { Channel, Network } from '../../network/transport/network.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'
import type { Audit } from './audit.ts'
import type { Counters } from './counters.ts'
import type { History } from './history.ts'
import type { Tasks } from './tasks.ts'

export interface CallsParts {
  store: Store
  log: Log
  network: Network
  members: Members
  audit: Audit
  tasks: Tasks
  counters: Counters
  history: History
  sendWhenDurable(peer: PublicKey, channel: Channel, frame: Uint8Array): void
  nameOf(peer: PublicKey): string
}

export interface Call<Request, Answer> {
  name: string
  request: z.ZodType<Request>
  answer: z.ZodType<Answer>
}

export function defineCall<Request, Answer>(call: Call<Request, Answer>): Call<Request, Answer> {
  return call
}

const header = { version: z.literal(1), id: countSchema, stamp: bytesSchema.optional() }
const frameSchema = z.discriminatedUnion('kind', [
  z.object({ ...header, kind: z.literal('call'), name: z.string().max(64), body: z.unknown() }),
  z.object({ ...header, kind: z.literal('answer'), body: z.unknown() }),
  z.object({
    ...header,
    kind: z.literal('error'),
    code: z.enum(errorCodes).catch('internal'),
    message: z.string().max(8192),
  }),
])
type Frame = z.infer<typeof frameSchema>

interface Served {
  request: z.ZodType<unknown>
  handle(request: unknown, from: PublicKey): unknown
}

interface Pending {
  peer: PublicKey
  resolve(body: unknown): void
  reject(error: AreError): void
}

/** Requests and answers between members. Neither leaves before the writes so far are on disk. */
export class Calls {
  private readonly served = new Map<string, Served>()
  private readonly pending = new Map<number, Pending>()
  private lastId: number

  constructor(private readonly parts: CallsParts) {
    // An answer to a call from before a restart must not pass for one to a new call, and after a
    // rollback the count of starts repeats.
    const offset = hash('sha256', parts.history.start, 'buffer').readUInt32BE() >>> 2
    this.lastId = parts.counters.next('starts') * 2 ** 32 + offset
  }

  /** The handler's writes up to its first `await` are atomic. */
  serve<Request, Answer>(
    call: Call<Request, Answer>,
    handle: (request: Request, from: PublicKey) => Answer | Promise<Answer>,
  ): void {
    this.served.set(call.name, { request: call.request, handle })
  }

  canReach(peer: PublicKey): boolean {
    return peer === this.parts.members.self.key || this.parts.network.link(peer) !== undefined
  }

  /** If it fails as `unreachable` or `timeout`, the call may or may not have been carried out. */
  async call<Request, Answer>(
    peer: PublicKey,
    call: Call<Request, Answer>,
    request: Request,
    timeoutMs = callLimits.timeoutMs,
  ): Promise<Answer> {
    if (peer === this.parts.members.self.key) {
      return (await this.handle(call.name, () => request, peer)) as Answer
    }
    if (!this.canReach(peer)) throw this.unreachable(peer)
    const id = ++this.lastId
    const bytes = encode({
      ...this.headerFor(peer, id),
      kind: 'call',
      name: call.name,
      body: request,
    })
    const cancel = afterNoAnswer(this.parts, peer, timeoutMs, () => {
      const message = `${this.parts.nameOf(peer)} does not answer. Run \`are doctor\` to see why.`
      this.pending.get(id)?.reject(new AreError('timeout', message))
    })
    try {
      const body = await new Promise((resolve, reject) => {
        this.pending.set(id, { peer, resolve, reject })
        this.parts.sendWhenDurable(peer, 'calls', bytes)
      })
      return conform(body, call.answer, `The answer of ${this.parts.nameOf(peer)}`)
    } finally {
      cancel()
      this.pending.delete(id)
    }
  }

  /** Within the present step, for a call to this peer whose handler never waits. */
  callHere<Request, Answer>(call: Call<Request, Answer>, request: Request): Answer {
    return this.handle(call.name, () => request, this.parts.members.self.key) as Answer
  }

  /** For a caller that tries again by itself: resolves with undefined if the peer fails it. */
  async attempt<Request, Answer>(
    peer: PublicKey,
    call: Call<Request, Answer>,
    request: Request,
    timeoutMs?: number,
  ): Promise<Answer | undefined> {
    try {
      return await this.call(peer, call, request, timeoutMs)
    } catch (error) {
      if (!(error instanceof AreError || error instanceof Rejection)) throw error
      // A member that is off is no fault.
      const level = isSilence(error) ? 'debug' : 'warn'
      this.parts.log[level]({ peer: this.parts.nameOf(peer), call: call.name }, error.message)
      return undefined
    }
  }

  receive(from: PublicKey, bytes: Uint8Array): void {
    const frame = unpack(bytes, frameSchema, 'A call')
    this.parts.history.hear(from, frame.stamp)
    if (frame.kind === 'call') {
      this.parts.tasks.detach(() => this.answer(from, frame))
      return
    }
    const pending = this.pending.get(frame.id)
    if (pending?.peer !== from) return
    if (frame.kind === 'answer') pending.resolve(frame.body)
    else pending.reject(new AreError(frame.code, frame.message))
  }

  linkDown(peer: PublicKey): void {
    for (const pending of this.pending.values()) {
      if (pending.peer === peer) pending.reject(this.unreachable(peer))
    }
  }

  private async answer(from: PublicKey, call: Frame & { kind: 'call' }): Promise<void> {
    const { id, name } = call
    let bytes: Uint8Array
    try {
      const read = (schema: z.ZodType): unknown => conform(call.body, schema, `The call "${name}"`)
      const body = await this.handle(name, read, from)
      bytes = encode({ ...this.headerFor(from, id), kind: 'answer', body })
    } catch (error) {
      const { code, message } = this.explain(error, from)
      bytes = encode({
        ...this.headerFor(from, id),
        kind: 'error',
        code,
        message: message.slice(0, 8192),
      })
    }
    this.parts.sendWhenDurable(from, 'calls', bytes)
  }

  private headerFor(peer: PublicKey, id: number): Pick<Frame, keyof typeof header> {
    return { version: 1, id, stamp: this.parts.history.stampFor(peer) }
  }

  private handle(name: string, read: (schema: z.ZodType) => unknown, from: PublicKey): unknown {
    const served = this.served.get(name)
    if (!served) {
      const peer = this.parts.members.self.name
      throw new AreError('invalid', `${peer} does not know the call "${name}". Upgrade ARE there.`)
    }
    return this.parts.store.atomically(() => served.handle(read(served.request), from))
  }

  private explain(error: unknown, from: PublicKey): AreError {
    if (error instanceof AreError) return error
    if (error instanceof Rejection) {
      this.parts.audit.record({
        kind: 'tampering',
        peer: this.parts.nameOf(from),
        reason: error.message,
      })
      return new AreError('invalid', error.message)
    }
    this.parts.log.error({ err: error }, 'A call failed')
    return new AreError('internal', `${this.parts.members.self.name} failed. Its log says why.`)
  }

  private unreachable(peer: PublicKey): AreError {
    const message = `${this.parts.nameOf(peer)} is not connected. Run \`are doctor\` to see why.`
    return new AreError('unreachable', message)
  }
}

export function isSilence(error: unknown): boolean {
  return error instanceof AreError && (error.code === 'unreachable' || error.code === 'timeout')
}

function encode(frame: Frame): Uint8Array {
  const bytes = pack(frame)
  if (bytes.length <= networkLimits.frameBytes) return bytes
  const limit = networkLimits.frameBytes / MiB
  throw new AreError('invalid', `That is more than the ${limit} MiB that one call can carry.`)
}
