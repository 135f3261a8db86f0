import { noise } from '@chainsafe/libp2p-noise'
import { yamux } from '@chainsafe/libp2p-yamux'
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2'
import { privateKeyFromRaw } from '@libp2p/crypto/keys'
import type { Connection, Libp2p, PeerId, Stream, Upgrader } from '@libp2p/interface'
import type { TransportManager } from '@libp2p/interface-internal'
import type { MulticastDNSComponents } from '@libp2p/mdns'
import { tcp } from '@libp2p/tcp'
import { type Multiaddr, multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import { type PublicKey, secretKeyOf } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { isTcpAddress } from './addresses.ts'
import { helloProtocol } from './control.ts'
import { listenOn } from './listening.ts'
import { keyOfPeerId, peerIdOf } from './peer-id.ts'
import { DatastoreWithoutRecords, type Services, services } from './services.ts'
import { layered } from './wire/encrypter.ts'

/** The parts that libp2p hands to each service, as far as ARE uses them. */
type Components = MulticastDNSComponents & {
  upgrader: Upgrader
  transportManager: TransportManager
}

/** Who may use this node. Until one is set, no one is a member, and only a hello is let through. */
export interface Guard {
  isMember(peer: PublicKey): boolean
  /** Rejects unless the stream may be used. It is asked in both directions, but not for a hello. */
  permit(stream: Stream, connection: Connection): Promise<void>
}

/** A libp2p node that listens, and dials only when told to. */
export interface Host {
  libp2p: Libp2p<Services>
  components: Components
  /** The listen addresses with their real ports. */
  listening: string[]
  guardWith(guard: Guard): void
  /** Fails unless `peer` answers, if one is named. The signal also destroys the connection, however late it fires. */
  dial(
    peer: PublicKey | undefined,
    address: string,
    signal: AbortSignal,
    onAccepted?: () => void,
  ): Promise<Connection>
  /** Lets libp2p dial members meanwhile. At other times Kademlia's upkeep would only open links. */
  withServicesDialling<T>(work: () => Promise<T>): Promise<T>
}

const closed: Guard = {
  isMember: () => false,
  permit: () => Promise.reject(new Error('This peer is in no network yet.')),
}

const isTcp = (address: Multiaddr): boolean =>
  isTcpAddress(address.toString().replace(/\/p2p\/\w+$/, ''))

export async function openHost(seed: Uint8Array, listen: string[], clock: Clock): Promise<Host> {
  let guard = closed
  let diallingServices = 0
  const isMember = (id: PeerId): boolean => guard.isMember(keyOfPeerId(id) ?? '')
  const libp2p = await createLibp2p({
    privateKey: privateKeyFromRaw(secretKeyOf(seed)),
    transports: [
      tcp(),
      circuitRelayTransport({
        maxInboundStopStreams: networkLimits.circuitsPerLink,
        // One relay on a slow line must not hold up the reservations at the others.
        reservationConcurrency: networkLimits.members,
        maxReservationQueueLength: networkLimits.members,
        reservationCompletionTimeout: networkLimits.negotiationMs,
      }),
    ],
    connectionEncrypters: [components => layered(noise()(components), clock)],
    streamMuxers: [yamux({ maxInboundStreams: networkLimits.streamsPerConnection })],
    addresses: {
      // Members know each other's relays from their links, and mDNS would tell them to anyone.
      announceFilter: all => all.filter(isTcp).slice(0, networkLimits.addressesPerMember),
    },
    connectionGater: {
      denyDialPeer: id => diallingServices === 0 || !isMember(id),
      // Addresses come from other peers, so no other kind is dialled: no names, no socket files.
      denyDialMultiaddr: address => !isTcp(address),
      filterMultiaddrForPeer: (_, address) => isTcp(address),
    },
    connectionManager: {
      maxConnections: networkLimits.connections,
      maxIncomingPendingConnections: networkLimits.pendingConnections,
      inboundConnectionThreshold: networkLimits.connectionsPerSecondPerHost,
      inboundUpgradeTimeout: networkLimits.handshakeMs,
      inboundStreamProtocolNegotiationTimeout: networkLimits.negotiationMs,
      outboundStreamProtocolNegotiationTimeout: networkLimits.negotiationMs,
      // It would redial relays, with no longest pause and past ARE's handshake.
      reconnectRetries: 0,
      resolvers: {},
    },
    // Its pings queue behind data, and time out on a slow line. `WatchedSocket` does its job.
    connectionMonitor: { enabled: false },
    datastore: new DatastoreWithoutRecords(),
    peerStore: { maxAddressAge: Infinity, maxPeerAge: Infinity },
    services: { ...services(), are: (components: Components) => ({ components }) },
  })
  libp2p.use(async (stream, connection, next) => {
    if (stream.protocol !== helloProtocol) await guard.permit(stream, connection)
    next(stream, connection)
  })
  // The peer store would keep every stranger that ever connected, or that a lookup named.
  const forgetStranger = (id: PeerId): void => {
    if (isMember(id) || id.equals(libp2p.peerId) || libp2p.getConnections(id).length > 0) return
    libp2p.peerStore.delete(id).catch(() => {})
  }
  libp2p.addEventListener('peer:disconnect', ({ detail }) => forgetStranger(detail))
  libp2p.addEventListener('peer:discovery', ({ detail }) => forgetStranger(detail.id))

  const { components } = libp2p.services.are
  const { transportManager } = components
  const listening: string[] = []
  try {
    for (const address of listen) listening.push(await listenOn(transportManager, address))
  } catch (error) {
    await libp2p.stop()
    throw error
  }
  return {
    libp2p,
    components,
    listening,
    guardWith(given) {
      guard = given
    },
    // libp2p's dial queue tries a peer's addresses one by one, and merges dials that share an
    // address even when they expect different peers. Going to the transport avoids both.
    dial: (peer, address, signal, onAccepted) =>
      transportManager.dial(multiaddr(peer ? `${address}/p2p/${peerIdOf(peer)}` : address), {
        // Encryption begins as soon as the other side has accepted the socket.
        onProgress: ({ type }: { type: string }) =>
          type === 'upgrader:encrypt-outbound-connection' && onAccepted?.(),
        signal,
      }),
    withServicesDialling(work) {
      diallingServices++
      return work().finally(() => diallingServices--)
    },
  }
}
