// How mail names an agent of another platform: fipa.<platform>.<agent>@<gateway peer>. No agent
// of the network can have such a name, since in theirs a digit stands before the first dot.
import { homeOf, localNameOf } from '../../../agents/formats/names.ts'

/** Stored mail and agents' own state hold such names, so it cannot change. */
const prefix = 'fipa.'

/** The owner of all mail from outside. It is no member's key, so its level is `guest` at every peer. */
export const outsideOwner = `${'outsider'.padEnd(42, '-')}A`

export interface Outsider {
  /** The gateway's name for the platform. */
  platform: string
  /** What stands before the @ in the agent's own name. */
  agent: string
}

export const isOutside = (name: string): boolean => name.startsWith(prefix)

export function outsiderName({ platform, agent }: Outsider, gateway: string): string {
  const escaped = agent.replace(/[^\p{L}\p{N}_.-]/gu, character =>
    Buffer.from(character).toString('hex').replace(/../g, '$$$&'),
  )
  return `${prefix}${platform}.${escaped}@${gateway}`
}

export function outsiderOf(name: string): Outsider {
  const [platform = '', ...rest] = localNameOf(name).slice(prefix.length).split('.')
  const agent = rest
    .join('.')
    .replace(/(\$[\da-f]{2})+/g, hex => Buffer.from(hex.replaceAll('$', ''), 'hex').toString())
  return { platform, agent }
}

/** A gateway can speak only for outsiders that bear its own peer's name. */
export function speakerBehind(gateway: string, claimed: string | undefined): string {
  const isOwn = claimed !== undefined && isOutside(claimed) && homeOf(claimed) === homeOf(gateway)
  return isOwn ? claimed : gateway
}
