// Some names at each peer belong to the host itself, and not to an agent in the sandbox.
import { localNameOf } from '../../../agents/formats/names.ts'
import { isOutside } from './outsiders.ts'
import { type AgentId, idOf } from './resident.ts'

/** The Home Agent Dock, which takes reports and signs delivery failures. */
export const hadOf = (peerName: string): string => `HAD@${peerName}`

/** The mailbox of whoever uses the peer's API. */
export const userOf = (peerName: string): string => `User@${peerName}`

/** The one sender of all mail from other agent platforms, whose agents count as desks too. */
export const gatewayOf = (peerName: string): string => `fipa.gateway@${peerName}`

export const isHad = (name: string): boolean => localNameOf(name) === 'HAD'

export const isDesk = (name: string): boolean =>
  isHad(name) || localNameOf(name) === 'User' || isOutside(name)

export const deskId = (name: string): AgentId => idOf({ name, born: 0 })
