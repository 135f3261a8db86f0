// The libp2p services that a peer runs. `host.ts` keeps non-members away from all of them.
import { type CircuitRelayService, circuitRelayServer } from '@libp2p/circuit-relay-v2'
import { type GossipSub, gossipsub } from '@libp2p/gossipsub'
import { type Identify, identify } from '@libp2p/identify'
import { type KadDHT, kadDHT, passthroughMapper } from '@libp2p/kad-dht'
import { type Ping, ping } from '@libp2p/ping'
import { MemoryDatastore } from 'datastore-core/memory'
import type { ServiceFactoryMap } from 'libp2p'
import { networkLimits } from '../../limits.ts'

export const kademliaProtocol = '/are/kad/1.0.0'

/** The largest message on each topic. */
export const topics = {
  members: networkLimits.controlFrameBytes,
  directory: networkLimits.noticeBytes,
}

export type Topic = keyof typeof topics

export type Services = {
  identify: Identify
  ping: Ping
  pubsub: GossipSub
  relay: CircuitRelayService
  dht: KadDHT
}

export function services(): ServiceFactoryMap<Services> {
  const { members, circuitsPerLink, negotiationMs } = networkLimits
  return {
    // Gossipsub and Kademlia meet a peer when it is identified, so only standing links do that.
    identify: identify({ runOnConnectionOpen: false, timeout: negotiationMs }),
    // Kademlia pings a contact before it takes it into its table.
    ping: ping({ timeout: negotiationMs }),
    pubsub: gossipsub({
      // News is signed inside. Named by its content, it travels once however many publish it.
      globalSignaturePolicy: 'StrictNoSign',
      ignoreDuplicatePublishError: true,
      allowPublishToZeroTopicPeers: true,
      allowedTopics: Object.keys(topics),
      fallbackToFloodsub: false,
      // Standing links are few, and may be the only way to a member, so the mesh holds them all.
      ...{ D: members, Dlo: members, Dhi: members },
      tagMeshPeers: false,
      maxInboundDataLength: networkLimits.gossipFrameBytes,
      maxOutboundBufferSize: networkLimits.unsentBytes,
      // Scores guard open networks. Here they would only silence members that share a machine.
      scoreParams: { IPColocationFactorWeight: 0, behaviourPenaltyWeight: 0 },
    }),
    relay: circuitRelayServer({
      // An agent of any size must pass.
      reservations: { applyDefaultLimit: false, maxReservations: 2 * members },
      maxInboundHopStreams: circuitsPerLink,
      maxOutboundHopStreams: circuitsPerLink,
      maxOutboundStopStreams: circuitsPerLink,
    }),
    dht: kadDHT({
      protocol: kademliaProtocol,
      datastorePrefix: recordsPrefix,
      clientMode: false,
      // Its default drops private addresses, and most members have no others.
      peerInfoMapper: passthroughMapper,
      kBucketSize: networkLimits.lookupContacts,
      alpha: 3,
      pingNewContactTimeout: { minTimeout: networkLimits.handshakeMs },
    }),
  }
}

const recordsPrefix = '/dht'

/** Kademlia only finds addresses here, and would otherwise keep whatever a member asks it to. */
export class DatastoreWithoutRecords extends MemoryDatastore {
  override put(...entry: Parameters<MemoryDatastore['put']>): ReturnType<MemoryDatastore['put']> {
    if (!entry[0].toString().startsWith(recordsPrefix)) return super.put(...entry)
    throw new Error('This network keeps no records.')
  }
}
