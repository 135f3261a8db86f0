import type { AbortOptions, MessageStream } from '@libp2p/interface'
import { AbstractMessageStream } from '@libp2p/utils'

export type Chunk = Parameters<MessageStream['send']>[0]

/** A stream on top of another. All but sending passes straight through. */
export abstract class StreamLayer extends AbstractMessageStream {
  constructor(protected readonly inner: MessageStream) {
    const { log, direction, inactivityTimeout, maxReadBufferLength } = inner
    super({ log, direction, inactivityTimeout, maxReadBufferLength })
    inner.addEventListener('message', ({ data }) => this.receive(data))
    inner.addEventListener('drain', () => this.safeDispatchEvent('drain'))
    inner.addEventListener('remoteCloseWrite', () => this.onRemoteCloseWrite())
    inner.addEventListener('close', ({ error, local }) => {
      if (error && !local) this.onRemoteReset()
      else this.onTransportClosed(error)
    })
  }

  protected abstract receive(chunk: Chunk): void

  close(options?: AbortOptions): Promise<void> {
    return this.inner.close(options)
  }

  sendReset(error: Error): void {
    this.inner.abort(error)
  }

  sendPause(): void {
    this.inner.pause()
  }

  sendResume(): void {
    this.inner.resume()
  }
}
