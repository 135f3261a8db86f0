// What providers, requesters and middle agents tell each other.
import type { Level } from '../../../formats/message.ts'

export const middleRoles = ['Matchmaker', 'FrontAgent', 'Broker'] as const
export type MiddleRole = (typeof middleRoles)[number]

export const middleProtocols = {
  /** One conversation for each offer: `inform` with its `OfferTerms` at each renewal, then `cancel`. */
  offer: 'are-offer',
  /** `query-ref` with a `Wanted`, to a Matchmaker. */
  find: 'are-find',
  /** `query-ref` to any middle agent, for all its offers. */
  list: 'are-list',
  /** `request` with a `ServiceRequest`, to a provider, a Front-agent or a Broker alike. */
  serve: 'are-serve',
}

export const middleLimits = {
  /** At one middle agent. A further one is refused, and tried again at each renewal. */
  offers: 500,
  offersPerOwner: 250,
  /** Past this, the turn fails. */
  offersPerAgent: 32,
  /** A Front-agent's or Broker's, whether they are held or with a provider. A further one fails. */
  requests: 1000,
  requestsPerOwner: 500,
  /** All those requests as they are stored. */
  requestChars: 4 * 1024 * 1024,
  requestCharsPerOwner: 2 * 1024 * 1024,
  /** With a longer name the call throws. */
  capabilityChars: 128,
  /**
   * An offer's description and properties, or a request's `where`, as JSON. With more the call
   * throws.
   */
  termsChars: 1024,
  /** The default. One outside the next two bounds throws. */
  leaseMs: 30_000,
  shortestLeaseMs: 1000,
  longestLeaseMs: 24 * 60 * 60_000,
  /** The wait for a middle agent, which `are services` then names in `missed`. */
  findMs: 5000,
  requestMs: 30_000,
  /** A longer `timeoutMs` throws. */
  longestRequestMs: 30 * 24 * 60 * 60_000,
  /**
   * How long a middle agent tries to reach one provider before it turns to the next. That offer is
   * dropped until it is renewed.
   */
  handOverMs: 5000,
}

export type Property = string | number | boolean

export interface OfferTerms {
  capability: string
  description: string
  properties: Record<string, Property | Property[]>
  leaseMs: number
}

export interface Wanted {
  capability: string
  /** Each value must equal the offer's property of that name, or be in its list. */
  where: Record<string, Property>
}

export interface ServiceRequest extends Wanted {
  content: unknown
  /** Relative, since the clocks of two peers may differ. */
  timeoutMs: number
  /** The requester's level at the middle agent that passes the request on. */
  level?: Level
}

/** An offer, as a Matchmaker tells of it. */
export interface Provider extends Omit<OfferTerms, 'leaseMs'> {
  /** The providing agent's full name. */
  name: string
  /** The public key of its owner. */
  owner: string
}

/** The content of the `refuse` of an agent that has no offer to fit a request. */
export interface Withdrawn {
  reason: string
  withdrawn: true
}

export function noMiddleAgent(role: string): string {
  return `No ${role} is running within reach. Start one on any peer with \`are services start\`.`
}

export function fits(offer: Omit<OfferTerms, 'leaseMs'>, wanted: Wanted): boolean {
  if (offer.capability !== wanted.capability) return false
  return Object.entries(wanted.where).every(([name, value]) =>
    [offer.properties[name]].flat().includes(value),
  )
}

/** Like the other readers here, it fills in the defaults, and throws a `TypeError` that says why not. */
export function readOffer(given: unknown): OfferTerms {
  const { description = '', properties = {}, leaseMs, capability } = Object(given)
  if (typeof description !== 'string') throw new TypeError("An offer's description must be text.")
  if (!isRecordOf(properties, value => [value].flat().every(isProperty))) {
    throw new TypeError(
      "An offer's properties must be an object of texts, numbers, booleans and lists of them.",
    )
  }
  checkSize("An offer's description and properties", [description, properties])
  const { shortestLeaseMs, longestLeaseMs } = middleLimits
  return {
    capability: readCapability(capability),
    description,
    properties,
    leaseMs: readDuration('leaseMs', leaseMs ?? middleLimits.leaseMs, [
      shortestLeaseMs,
      longestLeaseMs,
    ]),
  }
}

export function readWanted(given: unknown): Wanted {
  const { capability, where = {} } = Object(given)
  if (!isRecordOf(where, isProperty))
    throw new TypeError('`where` must be an object of texts, numbers and booleans.')
  checkSize('`where`', where)
  return { capability: readCapability(capability), where }
}

export function readRequest(given: unknown): ServiceRequest {
  const { content, timeoutMs = middleLimits.requestMs } = Object(given)
  return {
    ...readWanted(given),
    content,
    timeoutMs: readTimeout(timeoutMs),
  }
}

export function readTimeout(given: unknown): number {
  return readDuration('timeoutMs', given, [1, middleLimits.longestRequestMs])
}

/** Capabilities ignore letter case. */
export function readCapability(given: unknown): string {
  const { capabilityChars } = middleLimits
  if (typeof given === 'string' && given.length <= capabilityChars && /^[^\s\p{C}]+$/u.test(given))
    return given.normalize().toLowerCase()
  throw new TypeError(
    `A capability must be one word of up to ${capabilityChars} characters, such as "translate".`,
  )
}

function readDuration(field: string, ms: unknown, [least, most]: [number, number]): number {
  if (typeof ms === 'number' && ms >= least && ms <= most) return Math.ceil(ms)
  throw new TypeError(`${field} must be a number of milliseconds from ${least} to ${most}.`)
}

function checkSize(what: string, value: unknown): void {
  if (JSON.stringify(value).length <= middleLimits.termsChars) return
  throw new TypeError(`${what} may take ${middleLimits.termsChars} characters as JSON. Shorten it.`)
}

function isProperty(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)
}

function isRecordOf(given: unknown, isValid: (value: unknown) => boolean): boolean {
  const isPlain = Object.prototype.toString.call(given) === '[object Object]'
  return isPlain && Object.values(given as object).every(isValid)
}
