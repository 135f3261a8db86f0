import type {
  CircuitRelayServerComponents,
  CircuitRelayTransportComponents,
  RelayReservation,
} from '@libp2p/circuit-relay-v2'
import { type Connection, type PeerId, start, stop } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Host } from './host.ts'
import type { Links } from './links.ts'
import { MembersOnly, type Registrar } from './members-only.ts'
import { keyOfPeerId, peerIdOf } from './peer-id.ts'

// Named here, because importing them would load the library at every start.
export const relayProtocols = {
  hop: '/libp2p/circuit/relay/0.2.0/hop',
  stop: '/libp2p/circuit/relay/0.2.0/stop',
}

interface Circuits {
  dial(via: PublicKey, peer: PublicKey, signal: AbortSignal): Promise<Connection>
  stop(): Promise<void>
}

/** Circuit relay v2. Each peer relays between the members with which it has direct links. */
export class Relay extends MembersOnly<Circuits> {
  constructor(host: Host, links: Links) {
    super(links, Object.values(relayProtocols), registrar => openCircuits(host, links, registrar))
  }

  /** There must be a direct link with `via`. */
  async dial(via: PublicKey, peer: PublicKey, signal: AbortSignal): Promise<Connection> {
    return (await this.load()).dial(via, peer, signal)
  }
}

async function openCircuits(host: Host, links: Links, registrar: Registrar): Promise<Circuits> {
  const { circuitRelayServer, circuitRelayTransport } = await import('@libp2p/circuit-relay-v2')
  const connectionsWith = (id: PeerId): Connection[] => {
    const link = links.get(keyOfPeerId(id) ?? '')
    return link && !link.relay ? [link.session.connection] : []
  }
  const { peerId, privateKey, peerStore, addressManager, upgrader, events, logger } =
    host.components
  const components = {
    ...{ peerId, privateKey, peerStore, addressManager, upgrader, events, logger, registrar },
    connectionGater: { denyInboundRelayReservation: () => true },
    connectionManager: {
      getConnections: connectionsWith,
      openConnection: () => Promise.reject(new Error('The link with the relay is gone.')),
    },
    // The transport would otherwise ask for a reservation at each relay that it is called through.
    transportManager: { listen: async () => {} },
  } as unknown as CircuitRelayServerComponents & CircuitRelayTransportComponents

  const server = circuitRelayServer({ maxOutboundStopStreams: networkLimits.circuitsPerLink })(
    components,
  )
  // A member's link is its reservation. That has no limit of bytes or time, and needs no renewal.
  server.reservations.get = id =>
    connectionsWith(id).length > 0
      ? ({ signal: new AbortController().signal } as RelayReservation)
      : undefined
  const transport = circuitRelayTransport()(components)
  await start(server, transport)
  return {
    dial(via, peer, signal) {
      const address = multiaddr(`/p2p/${peerIdOf(via)}/p2p-circuit/p2p/${peerIdOf(peer)}`)
      return transport.dial(address, { signal, upgrader })
    },
    stop: () => stop(server, transport),
  }
}
