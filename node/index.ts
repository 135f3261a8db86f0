// `are-agents`: a peer inside a program, or one that runs beside it. All that is exported here is a
// promise to keep.
import type { Peer } from './library/peer-interface.ts'
import type { PeerOptions } from './peer-options.ts'

export type { SearchAnswer, SearchProgress } from '../agents/apps/packages/formats/search.ts'
export { AreError } from './errors.ts'
export { connect } from './library/connect.ts'
export type { RunOptions, ScheduleOptions, SearchOptions } from './library/peer-interface.ts'
export type { Peer, PeerOptions }

/** Resolves when the peer is ready, and has joined if `join` is given. Errors go to standard error. */
export async function startPeer(options: PeerOptions = {}): Promise<Peer> {
  // Imported late, so that a program which only connects never loads the peer.
  return (await import('./library/embedded-peer.ts')).embeddedPeer(options)
}
