// The graph of standing links, and which of them a peer should keep.
import type { PublicKey } from '../../../crypto/keys.ts'

/** The members with which this one has a standing, direct link. */
export type Graph = (peer: PublicKey) => Iterable<PublicKey>

const numberOf = (key: PublicKey): number => Buffer.from(key, 'base64url').readUInt32BE()

/**
 * Lower is better. Both ends give a link the same rank, so choices are often mutual. Ranks are
 * scattered, so the best links of all peers form a random graph, which is hard to cut.
 */
export function rankOf(one: PublicKey, other: PublicKey): number {
  const product = Math.imul(numberOf(one) | 1, numberOf(other) | 1)
  return Math.imul(product ^ (product >>> 15), 0x9e37_79b1) >>> 0
}

export function bestFirst(self: PublicKey, peers: PublicKey[]): PublicKey[] {
  const ranked = peers.map(peer => ({ peer, rank: rankOf(self, peer) }))
  return ranked.sort((a, b) => a.rank - b.rank).map(({ peer }) => peer)
}

/** Everyone to whom a chain of links leads, `self` included. */
export function reachedFrom(self: PublicKey, graph: Graph): Set<PublicKey> {
  const reached = new Set([self])
  for (const peer of reached) for (const next of graph(peer)) reached.add(next)
  return reached
}

/**
 * Whether a chain of better links joins the two. Only the worst link of a cycle is spare, so peers
 * that drop their spare links at the same moment never split the network.
 */
export function isSpare(self: PublicKey, peer: PublicKey, graph: Graph): boolean {
  const bar = rankOf(self, peer)
  const better: Graph = from => [...graph(from)].filter(to => rankOf(from, to) < bar)
  return reachedFrom(self, better).has(peer)
}
