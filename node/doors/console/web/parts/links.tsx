import type { VNode } from 'preact'
import { linkTo } from '../route.ts'

export function AgentLink({ agent }: { agent: string }): VNode {
  return <a href={linkTo('agents', agent)}>{agent}</a>
}

/** A line breaks between names, and not at their hyphens. */
export function PeerNames({ peers }: { peers: string[] }): VNode[] {
  return peers.map((peer, at) => (
    <span key={peer} class="peer-name">
      {at < peers.length - 1 ? `${peer}, ` : peer}
    </span>
  ))
}
