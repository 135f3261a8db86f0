import { setMaxListeners } from 'node:events'
import { unescape as percentDecoded } from 'node:querystring'
import { AreError, messageOf } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import type { Log } from '../../../platform/log.ts'
import { isDiskFault } from '../warehouse/adding.ts'
import { Pulse } from './pulse.ts'

export interface RemoteRequest {
  accept: string
  timeoutMs: number
}

/** What a proxy answers when it has no way out itself. */
const gatewayFaults = [502, 503, 504]

/** HTTP to one registry. Nothing waits on it while it is down. */
export class RemoteRegistry {
  /** Without the user and password, so that it can be shown. */
  readonly url: URL
  readonly pulse: Pulse
  private readonly headers: Record<string, string>
  private readonly closing = new AbortController()

  constructor(address: string, userAgent: string, log: Log) {
    this.headers = { 'user-agent': userAgent }
    const url = new URL(address)
    if (url.username || url.password) {
      const pair = percentDecoded(`${url.username}:${url.password}`)
      this.headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`
    }
    this.url = new URL(url.origin + url.pathname.replace(/\/*$/, '/'))
    setMaxListeners(0, this.closing.signal)
    this.pulse = new Pulse(
      signal => this.ping(signal),
      this.closing.signal,
      isUp => log.info({ upstream: this.url.href }, `The upstream is ${isUp ? 'up' : 'down'}`),
    )
  }

  close(): void {
    this.closing.abort()
  }

  /** Resolves with undefined for a 404. `url` must be on this registry's origin. */
  async get<T>(
    url: URL,
    { accept, timeoutMs }: RemoteRequest,
    read: (body: AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T | undefined> {
    const life = this.pulse.signal
    const over = new AbortController()
    const end = (): void => over.abort()
    if (life.aborted || this.closing.signal.aborted) throw this.fault('is down')
    for (const signal of [life, this.closing.signal]) signal.addEventListener('abort', end)
    const deadline = setTimeout(end, timeoutMs)
    try {
      return await this.pulse.during(async () => {
        const headers = { ...this.headers, accept }
        const response = await fetch(url, { headers, signal: over.signal })
        if (response.status === 404) return undefined
        if (response.ok && response.body) return read(this.listenTo(response.body))
        if (gatewayFaults.includes(response.status)) this.pulse.check()
        throw this.fault(`answered ${url.pathname} with status ${response.status}`)
      })
    } catch (error) {
      if (error instanceof AreError) throw error
      if (life.aborted) throw this.fault('is down')
      if (isDiskFault(error)) throw error
      if (over.signal.aborted) throw this.fault(`took over ${timeoutMs / second} s`)
      this.pulse.check()
      throw this.fault(`failed (${messageOf((error as Error).cause ?? error)})`)
    } finally {
      clearTimeout(deadline)
      for (const signal of [life, this.closing.signal]) signal.removeEventListener('abort', end)
      end()
    }
  }

  fault(what: string): AreError {
    return new AreError('unreachable', `The upstream ${this.url.href} ${what}.`)
  }

  private async *listenTo(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of body) {
      this.pulse.heard()
      yield chunk
    }
  }

  /** Not every registry knows the path, but any answer of its own shows that it is there. */
  private async ping(signal: AbortSignal): Promise<void> {
    const response = await fetch(new URL('-/ping', this.url), { headers: this.headers, signal })
    await response.body?.cancel()
    if (gatewayFaults.includes(response.status)) throw this.fault('is down')
  }
}
