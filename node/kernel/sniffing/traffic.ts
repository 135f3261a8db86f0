// What the sniffer tells of, and how it is narrowed down. The console's pages import this too.

export const ports = [
  'requestToSend',
  'beginTransfer',
  'transferResource',
  'transferData',
  'endTransfer',
] as const

export interface SniffedMessage {
  kind: 'message'
  /** In milliseconds since 1970. */
  at: number
  /** Where it was delivered. */
  peer: string
  from: string
  to: string
  performative: string
  conversationId?: string | undefined
  protocol?: string | undefined
  ontology?: string | undefined
  /** The start of its JSON. Absent if neither side is the watcher's. */
  content?: string | undefined
  contentChars: number
}

export interface SniffedPort {
  kind: 'port'
  at: number
  port: (typeof ports)[number]
  agent: string
  hop: number
  /** The peer that calls the port, and the peer that is called. */
  from: string
  to: string
  /** Why the agent was not taken.  */
  refusal?: string | undefined
}

/** A completed hand-over. It is told only to those who ask for hops, in place of its ports. */
export interface SniffedHop extends Omit<SniffedPort, 'kind' | 'port' | 'refusal'> {
  kind: 'hop'
}

export type Traffic = SniffedMessage | SniffedPort | SniffedHop

export interface TrafficFilter {
  agent?: string | undefined
  /** A conversation's id, or the name of its protocol. */
  conversation?: string | undefined
  only?: 'messages' | 'ports' | 'hops' | undefined
}

export function passes(traffic: Traffic, { agent, conversation, only }: TrafficFilter): boolean {
  if (only ? only !== `${traffic.kind}s` : traffic.kind === 'hop') return false
  if (traffic.kind !== 'message') return !conversation && (!agent || isMeant(traffic.agent, agent))
  if (conversation && ![traffic.conversationId, traffic.protocol].includes(conversation))
    return false
  return !agent || isMeant(traffic.from, agent) || isMeant(traffic.to, agent)
}

/** `Census` means every Census, and `Census4` that one and its children, but not `Census40`. */
function isMeant(name: string, given: string): boolean {
  const [whole, start] = [name.toLowerCase(), given.toLowerCase()]
  return whole.startsWith(start) && !/^\d\d$/.test(whole.slice(start.length - 1, start.length + 1))
}
