import { noise } from '@chainsafe/libp2p-noise'
import { yamux } from '@chainsafe/libp2p-yamux'
import { privateKeyFromRaw } from '@libp2p/crypto/keys'
import type { GossipSubComponents } from '@libp2p/gossipsub'
import type {
  AbortOptions,
  Connection,
  Libp2p,
  Libp2pEvents,
  Listener,
  TypedEventTarget,
  Upgrader,
} from '@libp2p/interface'
import type { MulticastDNSComponents } from '@libp2p/mdns'
import { tcp } from '@libp2p/tcp'
import { type Multiaddr, multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import type { PublicKey } from '../../../crypto/keys.ts'
import { secretKeyOf } from '../../../crypto/keys.ts'
import { AreError, messageOf } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import { endpointOf, isTcpAddress, withPort } from './addresses.ts'
import { gathering } from './gathering.ts'
import { peerIdOf } from './peer-id.ts'

/** The parts that libp2p hands to its services, as far as ARE uses them. */
type Components = MulticastDNSComponents &
  GossipSubComponents & {
    upgrader: Upgrader
    events: TypedEventTarget<Libp2pEvents>
    transportManager: {
      dial(address: Multiaddr, options: AbortOptions): Promise<Connection>
      listen(addresses: Multiaddr[]): Promise<void>
      getListeners(): Listener[]
    }
  }

/** A libp2p node that listens, and dials only when told to. */
export interface Host {
  libp2p: Libp2p
  components: Components
  /** The listen addresses with their real ports. */
  listening: string[]
  /** Fails unless `peer` answers, if one is named. The signal also destroys the connection, however late it fires. */
  dial(peer: PublicKey | undefined, address: string, signal: AbortSignal): Promise<Connection>
}

export async function openHost(seed: Uint8Array, listen: string[]): Promise<Host> {
  const libp2p = await createLibp2p({
    privateKey: privateKeyFromRaw(secretKeyOf(seed)),
    transports: [tcp()],
    connectionEncrypters: [components => gathering(noise()(components))],
    streamMuxers: [yamux({ maxInboundStreams: networkLimits.streamsPerConnection })],
    connectionManager: {
      maxConnections: networkLimits.connections,
      maxIncomingPendingConnections: networkLimits.pendingConnections,
      inboundConnectionThreshold: networkLimits.connectionsPerSecondPerHost,
      inboundUpgradeTimeout: networkLimits.handshakeMs,
    },
    // Links have a heartbeat of their own, which a busy connection cannot fail.
    connectionMonitor: { enabled: false },
    services: { inside: (components: Components) => ({ components }) },
  })
  // libp2p would remember every stranger that ever connected. The roster is what ARE remembers.
  libp2p.addEventListener('peer:disconnect', ({ detail }) => {
    libp2p.peerStore.delete(detail).catch(() => {})
  })

  const { components } = libp2p.services.inside
  const listening: string[] = []
  try {
    for (const address of listen) listening.push(await listenOn(components, address))
  } catch (error) {
    await libp2p.stop()
    throw error
  }
  return {
    libp2p,
    components,
    listening,
    // libp2p's dial queue tries a peer's addresses one by one, and merges dials that share an
    // address even when they expect different peers. Going to the transport avoids both.
    dial: (peer, address, signal) =>
      components.transportManager.dial(
        multiaddr(peer ? `${address}/p2p/${peerIdOf(peer)}` : address),
        { signal },
      ),
  }
}

export function requireListenAddress(address: string): void {
  if (isTcpAddress(address)) return
  throw new AreError(
    'invalid',
    `Cannot listen on ${JSON.stringify(address)}. Give a TCP multiaddr such as /ip4/0.0.0.0/tcp/4001, with a port from 0 (any free one) to 65535.`,
  )
}

async function listenOn({ transportManager }: Components, address: string): Promise<string> {
  requireListenAddress(address)
  try {
    await transportManager.listen([multiaddr(address)])
  } catch (error) {
    throw listenError(address, messageOf(error))
  }
  const [bound] = transportManager.getListeners().at(-1)?.getAddrs() ?? []
  return bound ? withPort(address, endpointOf(String(bound)).port) : address
}

/** libp2p keeps only the text of the system's error. */
function listenError(address: string, text: string): AreError {
  const { host, port } = endpointOf(address)
  const code = /listen (E[A-Z]+)/.exec(text)?.[1]
  const cannot = `Cannot listen on ${address}`
  switch (code) {
    case 'EADDRINUSE':
      return new AreError(
        'conflict',
        `${cannot}: port ${port} is already in use. Stop the program that holds it, or take a free port with --listen ${withPort(address, 0)}.`,
      )
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
      return new AreError(
        'invalid',
        `${cannot}: this machine does not have the address ${host}. Use --listen /ip4/0.0.0.0/tcp/${port} for all of its addresses.`,
      )
    case 'EACCES':
      // Windows sets ranges of ports aside, and other ones at each boot.
      if (port > 1023) {
        const message = `${cannot}: the system has reserved port ${port}. Take a free one with --listen ${withPort(address, 0)}.`
        return new AreError('conflict', message)
      }
      return new AreError(
        'forbidden',
        `${cannot}: this user may not open port ${port}. Choose a port above 1023 with --listen.`,
      )
    default:
      return new AreError('invalid', `${cannot} (${code ?? text}). Choose another with --listen.`)
  }
}
