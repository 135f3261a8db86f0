// A host sees only the mining agent that calls it, so each checks for itself whom it obeys.
import type { Message, RootAgent } from 'are-agents/agent'
import { localNameOf } from '../../../formats/names.ts'

type Agent = Pick<RootAgent, 'here' | 'name' | 'peers'>

export function isFromUser({ level, sender }: Message): boolean {
  return level === 'owner' && localNameOf(sender) === 'User'
}

/** The mining agents never travel, so no other peer can write in their names. */
export function isFrom(localName: string, { level, sender }: Message, agent: Agent): boolean {
  return level === 'owner' && sender === neighbour(localName, agent)
}

export function neighbour(localName: string, { here }: Agent): string {
  return `${localName}@${here.name}`
}

/** This peer, and all others but guests, who must not see what a request says. */
export function trustedPeers(agent: Agent, options?: { all: boolean }): string[] {
  return agent.peers(options).flatMap(({ name, guest }) => (guest ? [] : name))
}

export function atOtherPeers(localName: string, agent: Agent): string[] {
  const others = trustedPeers(agent).filter(name => name !== agent.here.name)
  return others.map(name => `${localName}@${name}`)
}

export function refusal(reason: string): { performative: 'refuse'; content: { reason: string } } {
  return { performative: 'refuse', content: { reason } }
}

export function messageOf(error: unknown): string {
  return String(Object(error).message)
}
