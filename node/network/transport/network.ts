import type { PublicKey } from '../../../crypto/keys.ts'

export type Channel = 'calls' | 'migrate'

/** What a connected member said of itself. */
export interface Link {
  /** Its release of ARE. */
  version: string
  /** Changes when the peer is restored or has gone back in time, and so may have forgotten its promises. */
  incarnation: string
  /** Its clock minus ours. */
  clockSkewMs: number
  /** There is no connection now, and a frame would open one. So send nothing that can wait. */
  onStandby?: boolean
  /** For how long no frame has been held up by the line, in either direction. */
  clearForMs?(): number
}

export interface NetworkListener {
  /** Also called when a new connection replaces an old one, after `down`. */
  up(peer: PublicKey): void
  down(peer: PublicKey): void
  /** The bytes come from that member, but their content is unchecked. */
  frame(peer: PublicKey, channel: Channel, bytes: Uint8Array): void
}

/** What the kernel compares with a member before they link. To the network a stamp is only bytes. */
export interface Witness {
  stampOf(peer: PublicKey): Uint8Array | undefined
  meet(peer: PublicKey, stamp: Uint8Array | undefined): Promise<void>
  /** A member has been called by two live copies of this peer. */
  twinFound(member: PublicKey, self: 'earlier' | 'later'): void
}

/** Frames between members. Dialling, admission and healing happen below this line. */
export interface Network {
  /** Undefined unless the member is connected, or on standby. */
  link(peer: PublicKey): Link | undefined
  /**
   * Never throws or waits. Frames of one channel arrive in order, unless the link is down or goes
   * down: then they are dropped.
   */
  send(peer: PublicKey, channel: Channel, frame: Uint8Array): void
  listen(listener: NetworkListener): void
}
