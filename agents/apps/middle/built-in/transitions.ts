// Every decision of the three middle agents. It sends nothing, and reads no clock.
import {
  fits,
  type MiddleRole,
  middleLimits,
  type Provider,
  type Wanted,
} from '../formats/offers.ts'

export interface Listing extends Provider {
  /** Names the conversation in which the provider renews it. */
  lease: string
}

export interface OpenRequest extends Wanted {
  id: string
  owner: string
  /** Its size, as it is stored. */
  chars: number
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
  /** The provider has withdrawn or ended, or has not renewed in time. */
  | { kind: 'withdraw'; lease: string }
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
  /** `id` is a lease whose offer is no longer listed. */
  | { kind: 'release'; id: string }

export interface Step {
  book: Book
  actions: MiddleAction[]
}

export interface Situation {
  role: MiddleRole
  /** Settles a free choice. The list is never empty. */
  pick<T>(among: T[]): T
}

export const emptyBook: Book = { listings: [], requests: [] }

export function step(book: Book, event: MiddleEvent, situation: Situation): Step {
  switch (event.kind) {
    case 'offer':
      return takeOffer(book, event.listing)
    case 'withdraw':
      return { book: without(book, event.lease), actions: [] }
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

/** It replaces the provider's earlier one, and stays listed after it has served the held requests. */
function takeOffer(book: Book, listing: Listing): Step {
  const earlier = listingOf(book, listing.name, listing.capability)
  const listings = [...without(book, earlier?.lease).listings, listing]
  const { offers, offersPerOwner } = middleLimits
  if (listings.length > offers || ownedBy(listing.owner, listings).length > offersPerOwner)
    return { book, actions: [{ kind: 'refuseOffer' }] }
  const actions = releaseOf(earlier)
  const requests = book.requests.map(request => {
    if (request.provider !== undefined || !fits(listing, request)) return request
    actions.push({ kind: 'forward', id: request.id, provider: listing.name })
    return { ...request, provider: listing.name }
  })
  return { book: { listings, requests }, actions }
}

function takeRequest(book: Book, request: OpenRequest, situation: Situation): Step {
  const requests = [...book.requests, request]
  const owned = ownedBy(request.owner, requests)
  const hasRoom =
    requests.length <= middleLimits.requests &&
    owned.length <= middleLimits.requestsPerOwner &&
    charsOf(requests) <= middleLimits.requestChars &&
    charsOf(owned) <= middleLimits.requestCharsPerOwner
  if (hasRoom) return place({ ...book, requests }, request, situation)
  return { book, actions: [{ kind: 'fail', id: request.id, cause: 'busy' }] }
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
  const listing = listingOf(book, provider, capability)
  const next = place(without(book, listing?.lease), request, situation)
  return { ...next, actions: [...releaseOf(listing), ...next.actions] }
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

function without(book: Book, lease: string | undefined): Book {
  return { ...book, listings: book.listings.filter(listing => listing.lease !== lease) }
}

function listingOf(book: Book, provider: string, capability: string): Listing | undefined {
  return book.listings.find(other => other.name === provider && other.capability === capability)
}

function releaseOf(listing: Listing | undefined): MiddleAction[] {
  return listing ? [{ kind: 'release', id: listing.lease }] : []
}

function ownedBy<Entry extends { owner: string }>(owner: string, entries: Entry[]): Entry[] {
  return entries.filter(entry => entry.owner === owner)
}

function charsOf(requests: OpenRequest[]): number {
  return requests.reduce((sum, request) => sum + request.chars, 0)
}
