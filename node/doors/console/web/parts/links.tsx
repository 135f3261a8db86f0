import type { ComponentChildren, VNode } from 'preact'
import { linkTo } from '../route.ts'

/** A line does not break inside it, unless it is longer than a narrow screen. */
export function Name({ children }: { children: ComponentChildren }): VNode {
  return <span class="whole">{children}</span>
}

export function AgentLink({ agent }: { agent: string }): VNode {
  return (
    <a class="whole" href={linkTo('agents', agent)}>
      {agent}
    </a>
  )
}

/** A line breaks between names, and not at their hyphens. */
export function PeerNames({ peers }: { peers: string[] }): VNode[] {
  return peers.map((peer, at) => (
    <span key={peer} class="whole">
      {at < peers.length - 1 ? `${peer}, ` : peer}
    </span>
  ))
}
