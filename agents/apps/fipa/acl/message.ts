// A message as the text forms hold it. It differs from mail in two ways: an agent has addresses
// besides its name, and the content is text or bytes.
import { type AclFields, type Draft, type Message, textFields } from '../../../formats/message.ts'
import { encode, toJson } from '../../../formats/state-codec.ts'

export interface AgentIdentifier {
  name: string
  addresses: string[]
  resolvers: AgentIdentifier[]
  userDefined: Record<string, string>
}

export interface AclMessage extends Omit<AclFields, 'replyTo'> {
  performative: string
  sender?: AgentIdentifier
  receivers: AgentIdentifier[]
  replyTo: AgentIdentifier[]
  content?: string | Uint8Array
}

export type AnyMessage = AclMessage | Message | Draft

/** What the text was decoded from. It decides how far a string such as `#3"abc` reaches. */
export type Charset = 'utf-8' | 'iso-8859-1'

const jsonPattern = /^(application\/)?json$/i

export function identifier(name: string, addresses: string[] = []): AgentIdentifier {
  return { name, addresses, resolvers: [], userDefined: {} }
}

/** Content that is neither text nor bytes becomes JSON, with the language `json`. */
export function aclOf(message: AnyMessage): AclMessage {
  if (Array.isArray(message.replyTo)) return message as AclMessage
  const { performative, sender, receivers = [], replyTo, content } = message as Message
  const acl: AclMessage = {
    ...sharedFields(message),
    performative,
    receivers: receivers.map(name => identifier(name)),
    replyTo: replyTo === undefined ? [] : [identifier(replyTo)],
  }
  if (sender !== undefined) acl.sender = identifier(sender)
  if (content === undefined) return acl
  const isJson = jsonPattern.test(acl.language ?? '')
  if (content instanceof Uint8Array || (typeof content === 'string' && !isJson)) {
    return { ...acl, content }
  }
  const json = JSON.stringify(toJson(encode(content, 'content')))
  return { ...acl, content: json, language: isJson ? acl.language : 'json' }
}

/** What `this.send` takes. It names no agent, and content in the language `json` is a value. */
export function draftOf(message: AclMessage): Draft {
  return { ...sharedFields(message), performative: message.performative, content: valueIn(message) }
}

function valueIn({ content, language = '' }: AclMessage): unknown {
  if (typeof content !== 'string' || !jsonPattern.test(language)) return content
  try {
    return JSON.parse(content)
  } catch {
    // JADE's replies keep the question's language, whatever they then say.
    return content
  }
}

function sharedFields(message: AnyMessage): Omit<AclFields, 'replyTo'> {
  const fields = [...textFields, 'replyBy', 'userDefined'] as const
  const given = fields.filter(field => message[field] !== undefined)
  return Object.fromEntries(given.map(field => [field, message[field]]))
}
