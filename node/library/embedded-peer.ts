import '../platform/polyfill.ts'
import { pino } from 'pino'
import { perform } from '../doors/api/operations.ts'
import { openPeer } from '../peer.ts'
import type { PeerOptions } from '../peer-options.ts'
import type { Peer } from './peer-interface.ts'
import { peerOver } from './peer-methods.ts'

export async function embeddedPeer(options: PeerOptions): Promise<Peer> {
  const peer = await openPeer(options, pino({ level: 'error' }, process.stderr))
  return peerOver(
    (name, input, onProgress, signal) => perform(peer, name, input, { onProgress, signal }),
    () => peer.stop().then(() => peer.closed),
  )
}
