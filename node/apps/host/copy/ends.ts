// What this peer does as the source or the target of a copy.
import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import type { FrameStream } from '../../../network/transport/frame-stream.ts'
import { withAnySignal } from '../../../platform/abort.ts'
import type { AppHost } from '../../app-host.ts'
import { FileError } from '../file-error.ts'
import { copyLimits } from './limits.ts'
import {
  type Asker,
  type Copied,
  type CopyProgress,
  copyProtocol,
  hear,
  knockCall,
  offerCall,
  type Pull,
  tell,
} from './messages.ts'
import { Receiver } from './receiving.ts'
import { Sender } from './sending.ts'
import type { Opener, Sides, Source, Target } from './sides.ts'
import { openIn } from './tree.ts'

export class Ends {
  private readonly tickets = new LRUCache<string, { to: PublicKey; open: Opener<Source> }>({
    max: copyLimits.tickets,
    ttl: copyLimits.ticketMs,
  })

  constructor(
    private readonly host: AppHost,
    private readonly sides: Sides,
  ) {}

  async serve(): Promise<void> {
    const { calls, streams, tasks } = this.host
    calls.serve(knockCall, () => null)
    calls.serve(offerCall, (request, from) =>
      this.offer(this.sides.sharedSource(request, from), request.to).catch(error => {
        this.auditRefusal(error, request.asker, from)
        throw asOwnError(error)
      }),
    )
    await streams.serve(copyProtocol, (stream, from) =>
      tasks.detach(() => this.answer(stream, from)),
    )
  }

  /** Lets the peer `to` pull from that source, once. */
  async offer(open: Opener<Source>, to: PublicKey): Promise<Pick<Pull, 'ticket' | 'isFolder'>> {
    const { stats } = await open(source => openIn(source, source.names))
    const ticket = randomUUID()
    this.tickets.set(ticket, { to, open })
    return { ticket, isFolder: stats.isDirectory() }
  }

  pull(
    open: Opener<Target>,
    pull: Pull,
    onProgress: (progress: CopyProgress) => void,
  ): Promise<Copied> {
    return open(target =>
      this.withStream(pull.from, target.signal, stream =>
        new Receiver(target, stream, onProgress).run(pull),
      ),
    )
  }

  /** The stream is closed once the work is done, or the signal aborts. */
  async withStream<T>(
    peer: PublicKey,
    cancelled: AbortSignal,
    work: (stream: FrameStream) => Promise<T>,
  ): Promise<T> {
    const { calls, streams, halted } = this.host
    await calls.call(peer, knockCall, null)
    const stream = await streams.open(peer, copyProtocol)
    return withAnySignal([cancelled, halted], async signal => {
      signal.addEventListener('abort', () => stream.close())
      try {
        signal.throwIfAborted()
        return await work(stream)
      } catch (error) {
        if (signal.aborted) throw signal.reason
        if (!(error instanceof Rejection)) throw error
        throw new AreError(
          'invalid',
          `${this.host.nameOf(peer)} broke the protocol. ${error.message}`,
        )
      } finally {
        stream.close()
      }
    })
  }

  private async answer(stream: FrameStream, from: PublicKey): Promise<void> {
    let asker: Asker | undefined
    try {
      const first = await hear(stream, 'pull', 'order')
      if (first.kind === 'pull') return await this.send(stream, first.ticket, from)
      asker = first.asker
      const open = this.sides.sharedTarget(first, from, stream.ended)
      const copied = await this.pull(open, first.pull, progress =>
        tell(stream, { kind: 'progress', progress }),
      )
      tell(stream, { kind: 'copied', copied })
    } catch (error) {
      if (asker) this.auditRefusal(error, asker, from)
      const { code, message } = this.explain(error)
      tell(stream, { kind: 'error', code, message: message.slice(0, 8192) })
    } finally {
      stream.close()
    }
  }

  private send(stream: FrameStream, ticket: string, from: PublicKey): Promise<void> {
    const offered = this.tickets.get(ticket)
    // Tickets do not outlast a restart, and the asker then gets another.
    if (offered?.to !== from)
      throw new AreError('unreachable', `${this.host.members.self.name} has offered no such copy.`)
    this.tickets.delete(ticket)
    return offered.open(source => new Sender(source, stream).run())
  }

  private explain(error: unknown): AreError | FileError {
    if (error instanceof AreError || error instanceof FileError) return error
    if (error instanceof Rejection) return new AreError('invalid', error.message)
    this.host.log.error({ err: error }, 'A copy failed')
    return new AreError('internal', `${this.host.members.self.name} failed. Its log says why.`)
  }

  /** A job's own refusals are audited by the kernel. */
  private auditRefusal(error: unknown, { agent }: Asker, from: PublicKey): void {
    const { audit, members, nameOf } = this.host
    if (from !== members.self.key && hasCode(error, 'forbidden'))
      audit.record({ kind: 'refusal', peer: nameOf(from), agent, reason: messageOf(error) })
  }
}

/** Calls and operations carry only the peer's own codes. */
export function asOwnError(error: unknown): unknown {
  if (!(error instanceof FileError)) return error
  const code = error.code === 'ENOENT' ? 'not-found' : error.code === 'ENOSPC' ? 'disk' : 'conflict'
  return new AreError(code, error.message)
}
