import { randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { hashOf } from '../../../crypto/hash.ts'
import { AreError } from '../../errors.ts'
import { consoleLimits } from '../../limits.ts'

/**
 * Who is signed in to the console. A link holds only a ticket, which buys one session and is then
 * worthless. Secrets are kept by their hashes, so the time of a look-up tells nothing, and only in
 * memory, so whoever takes this port after the peer has stopped can collect nothing of use.
 */
export class Sessions {
  private readonly tickets = new LRUCache<string, true>({
    max: consoleLimits.sessions,
    ttl: consoleLimits.ticketMs,
  })
  /** For each session, how to cut off its calls that are under way. */
  private readonly tokens = new LRUCache<string, Set<() => void>>({
    max: consoleLimits.sessions,
    ttl: consoleLimits.sessionIdleMs,
    updateAgeOnGet: true,
    ttlAutopurge: true,
    dispose(cuts) {
      for (const cut of cuts) cut()
    },
  })

  issueTicket(): string {
    return addSecret(this.tickets, true)
  }

  /** Returns the session's token. A browser keeps the one that it `held`, so Sign out leaves none. */
  redeem(ticket: string, held = ''): string | undefined {
    const isGood = this.tickets.has(hashOf(ticket))
    this.tickets.delete(hashOf(ticket))
    if (!isGood) return undefined
    return this.admits(held) ? held : addSecret(this.tokens, new Set())
  }

  admits(token: string): boolean {
    return this.tokens.get(hashOf(token)) !== undefined
  }

  /** Runs a call that fails, and whose signal aborts, as soon as its session ends. */
  async within<T>(token: string, call: (ended: AbortSignal) => Promise<T>): Promise<T> {
    const cuts = this.tokens.peek(hashOf(token))
    if (!cuts) throw sessionEnded()
    const ending = new AbortController()
    const ended = Promise.withResolvers<never>()
    const cut = (): void => {
      ended.reject(sessionEnded())
      ending.abort()
    }
    cuts.add(cut)
    return Promise.race([ended.promise, call(ending.signal)]).finally(() => cuts.delete(cut))
  }

  end(token: string): void {
    this.tokens.delete(hashOf(token))
  }
}

function sessionEnded(): AreError {
  return new AreError('forbidden', 'The session has ended. Sign in again with `are console`.')
}

function addSecret<T extends {}>(secrets: LRUCache<string, T>, value: T): string {
  const secret = randomBytes(32).toString('base64url')
  secrets.set(hashOf(secret), value)
  return secret
}
