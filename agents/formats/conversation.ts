// A conversation as a host stores it, and the marks by which its mail is known.
import type { Encoded } from './turn.ts'

export interface Partner {
  name: string
  /** What its latest message asked the answers to carry, and where it asked them to go. */
  replyWith?: string | undefined
  replyTo?: string | undefined
}

export interface Conversation<Data = Encoded> {
  /** The agent's own name for it, and the `replyWith` of what it sends. */
  id: string
  /** What its messages carry. An initiator's is its `id`. */
  conversationId: string
  role: 'initiator' | 'respondent'
  /** The machine's key in the agent's `static conversations`. */
  machine: string
  state: string
  data: Data
  /** Only these are heard. A respondent has one. */
  partners: Partner[]
  /** How long the present state waits. Absent if it waits for ever. */
  timeoutMs?: number | undefined
  protocol?: string | undefined
  ontology?: string | undefined
  language?: string | undefined
  /** The agent's method that gets the outcome, or with `parent` the signal for that conversation. */
  onEnd?: string | undefined
  parent?: string | undefined
}

export const conversationPrefix = 'are-talk/'

/** How long `ask` and a state wait, unless they say otherwise. */
export const defaultTimeoutMs = 30_000

/**
 * The performative of the notice by which a host says that a state's time is up. If its content is
 * a text, the conversation fails with that reason, and no transition runs.
 */
export const timeUp = 'are-timeout'

/**
 * The ontology of an automatic `sorry` or `not-understood`. A reply repeats it, which is how an
 * exchange with an agent that answers everything comes to an end.
 */
export const complaintOntology = 'are-complaint'

/** The host service through which a turn reads conversations other than its message's. */
export const conversationsService = 'are:conversations'

/** Whether the API supplies the machine of that name, and not the agent's class. */
export function isSupplied(machine: string): boolean {
  return machine.startsWith('are:')
}
