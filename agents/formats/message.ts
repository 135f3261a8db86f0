/** What an owner may do at a peer. `owner` is the peer's own. */
export type Level = 'owner' | 'member' | 'guest'

/** The FIPA ACL and KQML fields that a sender may set besides the performative and the content. */
export interface AclFields {
  conversationId?: string
  /** Asks for an answer, which will carry this value as `inReplyTo`. */
  replyWith?: string
  inReplyTo?: string
  /** The agent that `reply` writes to, in place of the sender. */
  replyTo?: string
  /** When an answer is no longer of use, in milliseconds since 1970. */
  replyBy?: number
  protocol?: string
  ontology?: string
  language?: string
  /** How the content's language is encoded. */
  encoding?: string
  /** KQML's origin of a forwarded message. Unlike `sender`, it is only the sender's word. */
  from?: string
  /** KQML's final destination of a forwarded message. ARE does not route by it. */
  to?: string
  /** KQML's `permanent` or `tentative`. */
  force?: string
  /** Parameters of your own, without FIPA's `X-` before their names. */
  userDefined?: Record<string, string>
}

/** The fields that hold any text. */
export const textFields = [
  'conversationId',
  'replyWith',
  'inReplyTo',
  'protocol',
  'ontology',
  'language',
  'encoding',
  'from',
  'to',
  'force',
] as const satisfies (keyof AclFields)[]

export type TextField = (typeof textFields)[number]

/** Past these the turn fails, and a message from outside gets status 400. */
export const userDefinedLimits = { parameters: 32, nameChars: 64 }

export interface Draft<Content = unknown> extends AclFields {
  /** Any word, such as `inform`, `request` or `failure`. */
  performative: string
  content?: Content
  /** How long delivery is tried before the sender gets a `failure`. 7 days by default, 30 at most. */
  expiresInMs?: number
}

export interface Message<Content = unknown> extends AclFields {
  performative: string
  content: Content
  /** The sender's full name, stamped by its host. */
  sender: string
  receivers: string[]
  /** The public key of the sender's owner. */
  owner: string
  /** The lowest level, where the message is read, of that owner and of the peers that could have written it. */
  level: Level
  /** Set if that is below the owner's: the least trusted of those peers. */
  loweredBy?: string
}

/** The content of a `failure` that ARE itself sends, from `HAD@<peer>`. */
export interface DeliveryFailure {
  reason: string
  /** Whom the message was for. */
  receiver: string
  /** `yes` means that it arrived, but the answer did not come in time or its turn failed. */
  arrived: 'no' | 'unconfirmed' | 'yes'
}
