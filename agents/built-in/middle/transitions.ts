// Every decision of the three middle agents. It sends nothing, and reads no clock.
import {
  fits,
  type MiddleRole,
  middleLimits,
  type Provider,
  type Wanted,
} from '../../formats/offers.ts'

export interface Listing extends Provider {
  expiresAt: number
}

export interface OpenRequest extends Wanted {
  id: string
  owner: string
  /** Who is working on it. A request without one is held. */
  provider?: string
}

export interface Book {
  listings: Listing[]
  /** The oldest first. */
  requests: OpenRequest[]
}

export type MiddleEvent =
  | { kind: 'offer'; listing: Listing }
  | { kind: 'withdraw'; provider: string; capability: string }
  | { kind: 'find'; id: string; wanted: Wanted }
  | { kind: 'request'; request: OpenRequest }
  /** The provider has replied. */
  | { kind: 'answer'; id: string }
  /** The provider has withdrawn, or the request surely never reached it. */
  | { kind: 'unavailable'; id: string }
  /** The request's time is up, or its provider may have begun it and will not answer. */
  | { kind: 'silence'; id: string }

export type FailureCause = 'unmatched' | 'unanswered' | 'busy'

export type MiddleAction =
  | { kind: 'tell'; id: string; listings: Listing[] }
  | { kind: 'forward'; id: string; provider: string }
  | { kind: 'relay'; id: string }
  | { kind: 'fail'; id: string; cause: FailureCause }
  | { kind: 'refuseOffer' }

export interface Step {
  book: Book
  actions: MiddleAction[]
}

export interface Situation {
  role: MiddleRole
  now: number
  /** Settles a free choice. The list is never empty. */
  pick<T>(among: T[]): T
}

export const emptyBook: Book = { listings: [], requests: [] }

export function step(before: Book, event: MiddleEvent, situation: Situation): Step {
  const book = { ...before, listings: leased(before, situation.now) }
  switch (event.kind) {
    case 'offer':
      return takeOffer(book, event.listing)
    case 'withdraw':
      return { book: withoutOffer(book, event.provider, event.capability), actions: [] }
    case 'find': {
      const listings = book.listings.filter(listing => fits(listing, event.wanted))
      return { book, actions: [{ kind: 'tell', id: event.id, listings }] }
    }
    case 'request':
      return takeRequest(book, event.request, situation)
    default:
      return followUp(book, event, situation)
  }
}

export function leased({ listings }: Book, now: number): Listing[] {
  return listings.filter(listing => listing.expiresAt > now)
}

/** A renewal is the same offer again. It stays listed after it has served the held requests. */
function takeOffer(book: Book, listing: Listing): Step {
  const others = withoutOffer(book, listing.name, listing.capability).listings
  if (isFull(others, listing.owner, middleLimits.offers, middleLimits.offersPerOwner))
    return { book, actions: [{ kind: 'refuseOffer' }] }
  const actions: MiddleAction[] = []
  const requests = book.requests.map(request => {
    if (request.provider !== undefined || !fits(listing, request)) return request
    actions.push({ kind: 'forward', id: request.id, provider: listing.name })
    return { ...request, provider: listing.name }
  })
  return { book: { listings: [...others, listing], requests }, actions }
}

function takeRequest(book: Book, request: OpenRequest, situation: Situation): Step {
  if (isFull(book.requests, request.owner, middleLimits.requests, middleLimits.requestsPerOwner))
    return { book, actions: [{ kind: 'fail', id: request.id, cause: 'busy' }] }
  return place({ ...book, requests: [...book.requests, request] }, request, situation)
}

function followUp(
  book: Book,
  { kind, id }: MiddleEvent & { kind: 'answer' | 'unavailable' | 'silence' },
  situation: Situation,
): Step {
  const request = book.requests.find(other => other.id === id)
  if (!request) return { book, actions: [] }
  const { provider, capability } = request
  if (provider === undefined) return close(book, { kind: 'fail', id, cause: 'unmatched' })
  if (kind === 'answer') return close(book, { kind: 'relay', id })
  // The provider may have acted on it, so no other one gets it.
  if (kind === 'silence') return close(book, { kind: 'fail', id, cause: 'unanswered' })
  // If the provider lives and still offers, its next renewal lists it again.
  return place(withoutOffer(book, provider, capability), request, situation)
}

/** Here alone the Front-agent and the Broker differ. */
function place(book: Book, request: OpenRequest, { role, pick }: Situation): Step {
  const { id } = request
  const able = book.listings.filter(listing => fits(listing, request)).map(({ name }) => name)
  if (able.length === 0 && role !== 'Broker')
    return close(book, { kind: 'fail', id, cause: 'unmatched' })
  const provider = able.length > 0 ? pick(leastBusy(book, able)) : undefined
  const requests = book.requests.map(other => (other.id === id ? { ...other, provider } : other))
  return {
    book: { ...book, requests },
    actions: provider === undefined ? [] : [{ kind: 'forward', id, provider }],
  }
}

function leastBusy({ requests }: Book, providers: string[]): string[] {
  const loads = new Map<string | undefined, number>()
  for (const { provider } of requests) loads.set(provider, (loads.get(provider) ?? 0) + 1)
  const least = Math.min(...providers.map(provider => loads.get(provider) ?? 0))
  return providers.filter(provider => (loads.get(provider) ?? 0) === least)
}

function close(book: Book, action: MiddleAction & { kind: 'relay' | 'fail' }): Step {
  const requests = book.requests.filter(request => request.id !== action.id)
  return { book: { ...book, requests }, actions: [action] }
}

function withoutOffer(book: Book, provider: string, capability: string): Book {
  const listings = book.listings.filter(
    listing => listing.name !== provider || listing.capability !== capability,
  )
  return { ...book, listings }
}

function isFull(entries: { owner: string }[], owner: string, most: number, each: number): boolean {
  return entries.length >= most || entries.filter(entry => entry.owner === owner).length >= each
}
