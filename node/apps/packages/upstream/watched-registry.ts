import { setMaxListeners } from 'node:events'
import { Pulse } from './pulse.ts'
import {
  type BodyReader,
  isSilence,
  RegistryFault,
  type RemoteOptions,
  RemoteRegistry,
  type RemoteRequest,
} from './remote-registry.ts'

/** A registry that is in use for long, and may be out of reach for days. Nothing waits on it then. */
export class WatchedRegistry extends RemoteRegistry {
  readonly pulse: Pulse
  private readonly closing = new AbortController()

  constructor(address: string, options: RemoteOptions, onChange: (isUp: boolean) => void) {
    super(address, options)
    setMaxListeners(0, this.closing.signal)
    this.pulse = new Pulse(signal => this.reach(signal), this.closing.signal, onChange, this.load())
  }

  close(): void {
    this.closing.abort()
  }

  override async request<T>(
    url: URL,
    request: RemoteRequest,
    read: BodyReader<T>,
  ): Promise<T | undefined> {
    const life = this.pulse.signal
    try {
      return await this.pulse.during(() =>
        this.withRetries(url, request, body => read(this.listenTo(body)), life),
      )
    } catch (error) {
      if (life.aborted) throw this.fault('is down')
      if (error instanceof RegistryFault && isSilence(error)) this.pulse.check()
      throw error
    }
  }

  private async *listenTo(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of body) {
      this.pulse.heard()
      yield chunk
    }
  }
}
