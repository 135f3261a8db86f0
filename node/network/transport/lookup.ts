import type { PeerId, PeerInfo, Stream } from '@libp2p/interface'
import type { KadDHT, KadDHTComponents } from '@libp2p/kad-dht'
import { peerIdFromString } from '@libp2p/peer-id'
import { multiaddr } from '@multiformats/multiaddr'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import { isTcpAddress } from './addresses.ts'
import type { Host } from './host.ts'
import type { Links } from './links.ts'
import { MembersOnly, type Registrar } from './members-only.ts'
import { keyOfPeerId, peerIdOf } from './peer-id.ts'

export const kademliaProtocol = '/are/kad/1.0.0'

/** The longest delay that a timer takes. */
const neverMs = 2 ** 31 - 1

/** What the library's type leaves out, since libp2p usually runs it. */
interface Kademlia extends KadDHT {
  routingTable: { add(peer: PeerId): Promise<void> }
  start(): Promise<void>
  stop(): Promise<void>
}

interface Parts {
  host: Host
  links: Links
  /** The members that run Kademlia, and can be asked now. */
  contacts(): PublicKey[]
  /** Empty for a non-member. */
  addressesOf(peer: PublicKey): string[]
  /** Resolves once there is a link, or none could be made. */
  reach(peer: PublicKey): Promise<unknown>
}

/** Kademlia among members. It finds the addresses at which others have reached a member. */
export class Lookup extends MembersOnly<Kademlia> {
  constructor(private readonly parts: Parts) {
    super(parts.links, [kademliaProtocol], registrar => openKademlia(parts, registrar))
  }

  /** Returns the first addresses that this peer did not know. */
  async find(peer: PublicKey): Promise<string[]> {
    const dht = await this.load()
    await fill(dht, this.parts)
    const known = this.parts.addressesOf(peer)
    const options = { useCache: false, signal: AbortSignal.timeout(networkLimits.lookupMs) }
    for await (const event of dht.findPeer(idOf(peer), options)) {
      if (event.name !== 'FINAL_PEER') continue
      const told = event.peer.multiaddrs.slice(0, networkLimits.addressesPerMember).map(String)
      const fresh = told.filter(address => isTcpAddress(address) && !known.includes(address))
      if (fresh.length > 0) return fresh
    }
    return []
  }
}

const idOf = (peer: PublicKey): PeerId => peerIdFromString(peerIdOf(peer))

async function fill({ routingTable }: Kademlia, { contacts }: Parts): Promise<void> {
  for (const peer of contacts()) await routingTable.add(idOf(peer))
}

async function openKademlia(parts: Parts, registrar: Registrar): Promise<Kademlia> {
  const { kadDHT, passthroughMapper } = await import('@libp2p/kad-dht')
  const dht = kadDHT({
    protocol: kademliaProtocol,
    clientMode: false,
    peerInfoMapper: passthroughMapper,
    kBucketSize: networkLimits.lookupContacts,
    alpha: 3,
    // The roster fills the table. Walks for that purpose would only open links.
    allowQueryWithZeroPeers: true,
    initialQuerySelfInterval: neverMs,
  })(componentsFor(parts, registrar)) as Kademlia
  await dht.start()
  await fill(dht, parts)
  return dht
}

/** Kademlia sees links in place of connections, and the roster in place of the peer store. */
function componentsFor(parts: Parts, registrar: Registrar): KadDHTComponents {
  const { host, links, contacts, addressesOf, reach } = parts
  const { peerId, privateKey, addressManager, events, logger } = host.components
  const contactOf = (id: PeerId): PublicKey => {
    const peer = keyOfPeerId(id)
    if (peer && contacts().includes(peer)) return peer
    throw new Error('That peer cannot be asked.')
  }
  const getInfo = async (id: PeerId): Promise<PeerInfo> => {
    const addresses = addressesOf(keyOfPeerId(id) ?? '')
    return { id, multiaddrs: addresses.map(address => multiaddr(address)) }
  }
  const refuse = (): Promise<never> => Promise.reject(new Error('This network keeps no records.'))
  return {
    ...{ peerId, privateKey, addressManager, events, logger, registrar },
    ping: { ping: async (id: PeerId) => void contactOf(id) },
    datastore: { get: refuse, put: refuse, query: () => [] },
    peerStore: {
      getInfo,
      merge: async () => {},
      async get(id: PeerId) {
        const { multiaddrs } = await getInfo(id)
        return { id, addresses: multiaddrs.map(address => ({ multiaddr: address })) }
      },
    },
    connectionManager: {
      isDialable: async () => true,
      async openStream(id: PeerId, protocol: string, options: object): Promise<Stream> {
        const peer = contactOf(id)
        await reach(peer)
        const connection = links.get(peer)?.session.connection
        if (!connection) throw new Error('There is no link with that peer.')
        return connection.newStream(protocol, options)
      },
    },
  } as unknown as KadDHTComponents
}
