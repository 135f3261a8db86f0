import { randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { hashOf } from '../../../crypto/hash.ts'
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
  private readonly tokens = new LRUCache<string, true>({
    max: consoleLimits.sessions,
    ttl: consoleLimits.sessionIdleMs,
    updateAgeOnGet: true,
  })

  issueTicket(): string {
    return addSecret(this.tickets)
  }

  /** Returns the session's token. */
  redeem(ticket: string): string | undefined {
    const isGood = this.tickets.has(hashOf(ticket))
    this.tickets.delete(hashOf(ticket))
    return isGood ? addSecret(this.tokens) : undefined
  }

  admits(token: string): boolean {
    return this.tokens.get(hashOf(token)) === true
  }

  end(token: string): void {
    this.tokens.delete(hashOf(token))
  }
}

function addSecret(secrets: LRUCache<string, true>): string {
  const secret = randomBytes(32).toString('base64url')
  secrets.set(hashOf(secret), true)
  return secret
}
