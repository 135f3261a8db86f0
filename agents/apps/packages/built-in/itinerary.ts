export interface Load {
  peer: string
  packages: number
  guest?: boolean | undefined
}

/** An index answers faster than a child sets out, so one agent takes several peers. */
const quickStopsPerAgent = 4
const mostAgentsByDefault = 8

/** Work on every package takes seconds at each peer, and is best done at all of them at once. */
export function defaultAgents(peers: number, isHeavy: boolean): number {
  return Math.min(isHeavy ? peers : Math.ceil(peers / quickStopsPerAgent), mostAgentsByDefault)
}

/**
 * Shares out every peer, so that the agents get about as many packages each. A summary decides only
 * the order: home first, which costs no move, then the largest warehouses.
 */
export function planItineraries(loads: Load[], home: string, agents: number): string[][] {
  const ordered = [...loads].sort(
    (one, other) =>
      Number(other.peer === home) - Number(one.peer === home) || other.packages - one.packages,
  )
  const routes = ordered.slice(0, agents).map(() => ({ peers: [] as string[], weight: 0 }))
  for (const { peer, packages } of ordered) {
    const lightest = routes.reduce((best, route) => (route.weight < best.weight ? route : best))
    lightest.peers.push(peer)
    // The visit itself counts, or all the empty peers would fall to one agent.
    lightest.weight += packages + 1
  }
  return routes.map(route => route.peers)
}
