// For the command line and the console too, so it imports nothing of the peer.
export const allowable = ['exec', 'native', 'fetch'] as const

export type Allowable = (typeof allowable)[number]

export const fullPower =
  "exec and native give all that this peer's user can do: reading its keys, and changing these grants, included."

/** The owner of a grant, by its peers. */
export function holderOf({ owner, peers }: { owner: string; peers: string[] }): string {
  return peers.length > 0 ? `the owner of ${peers.join(', ')}` : `the former member ${owner}`
}
