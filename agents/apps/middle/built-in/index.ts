import { type Initiator, type Respondent, RootAgent } from 'are-agents/agent'
import type { MiddleRole } from '../formats/offers.ts'
import type { State } from './decide.ts'
import { forwarding, mediating } from './mediating.ts'
import { leasing, listing, matching } from './offers.ts'
import { emptyBook } from './transitions.ts'

/** Open conversations are stored under these keys, so they must never change. */
type Machines = Record<string, Initiator<unknown> | Respondent<unknown>>

abstract class MiddleAgent extends RootAgent<State> {
  abstract readonly role: MiddleRole

  start(): void {
    this.state = { version: 1, book: JSON.stringify(emptyBook) }
  }
}

/** Tells a requester who can serve, and takes no part in the request. */
export class Matchmaker extends MiddleAgent {
  static conversations: Machines = { leasing, listing, matching }
  readonly role = 'Matchmaker'
}

/** Has a request served or fails it at once, and hides the two sides from each other. */
export class FrontAgent extends MiddleAgent {
  static conversations: Machines = { leasing, listing, mediating, forwarding }
  readonly role = 'FrontAgent'
}

/** As the Front-agent, but holds a request that nothing fits until an offer comes. */
export class Broker extends MiddleAgent {
  static conversations: Machines = { leasing, listing, mediating, forwarding }
  readonly role = 'Broker'
}
