import {
  type GossipSub,
  type GossipSubComponents,
  gossipsub,
  TopicValidatorResult,
} from '@libp2p/gossipsub'
import {
  type Connection,
  type Stream,
  type StreamHandler,
  start,
  stop,
  type Topology,
} from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { streamProtocols } from './control.ts'
import type { Host } from './host.ts'
import { keyOfPeerId } from './peer-id.ts'

/** The largest message on each topic. */
const topics = {
  members: networkLimits.controlFrameBytes,
  directory: networkLimits.noticeBytes,
}

export type Topic = keyof typeof topics

/**
 * Gossipsub among members. It has a registrar of its own in place of libp2p's, so it meets a peer
 * only when it is handed the stream of a link: it answers no outsider, and needs no identify.
 */
export class Gossip {
  private readonly router: GossipSub & { direct: Set<string> }
  private readonly awaited = new Map<string, () => void>()
  private handler: StreamHandler | undefined
  private topology: Topology | undefined

  /** `heard` says whether the news is fit to be passed on. */
  constructor(
    host: Host,
    private readonly clock: Clock,
    heard: (topic: Topic, from: PublicKey, news: Uint8Array) => boolean,
  ) {
    const registrar: Partial<GossipSubComponents['registrar']> = {
      handle: async (_, handler) => {
        this.handler = handler
      },
      register: async (protocol, topology) => {
        this.topology = topology
        return protocol
      },
      unhandle: async () => {},
      unregister: () => {},
    }
    const { privateKey, peerId, peerStore, connectionManager, logger } = host.components
    this.router = gossipsub({
      // News is signed inside. Named by its content, it travels once however many publish it.
      globalSignaturePolicy: 'StrictNoSign',
      ignoreDuplicatePublishError: true,
      allowPublishToZeroTopicPeers: true,
      allowedTopics: Object.keys(topics),
      tagMeshPeers: false,
      maxInboundDataLength: networkLimits.gossipFrameBytes,
      maxOutboundBufferSize: networkLimits.unsentBytes,
      // Scores guard open networks. Here they would only silence members that share a machine.
      scoreParams: { IPColocationFactorWeight: 0, behaviourPenaltyWeight: 0 },
    })({
      ...{ privateKey, peerId, peerStore, connectionManager, logger },
      registrar: registrar as GossipSubComponents['registrar'],
    }) as Gossip['router']
    this.router.protocols = [streamProtocols.gossip]
    for (const [topic, limitBytes] of Object.entries(topics)) {
      this.router.topicValidators.set(topic, (source, { data }) => {
        const from = keyOfPeerId(source)
        const isFit = from && data.length <= limitBytes && heard(topic as Topic, from, data)
        return isFit ? TopicValidatorResult.Accept : TopicValidatorResult.Ignore
      })
    }
    this.router.addEventListener('subscription-change', ({ detail }) => {
      const id = detail.peerId.toString()
      const subscribed = this.awaited.get(id)
      this.awaited.delete(id)
      if (subscribed) clock.soon(subscribed)
    })
  }

  async start(): Promise<void> {
    await start(this.router)
    for (const topic of Object.keys(topics)) this.router.subscribe(topic)
  }

  stop(): Promise<void> {
    return stop(this.router)
  }

  /** Calls back once all that is published from then on is sent to that member. */
  attach(connection: Connection, stream: Stream, subscribed: () => void): void {
    const { remotePeer, remoteAddr, direction } = connection
    this.awaited.set(remotePeer.toString(), subscribed)
    // The router gets the link's one stream for both ways, so a silent member cannot hold it up.
    const link = { remotePeer, remoteAddr, direction, newStream: async () => stream }
    // The end of an earlier link must reach the router first, or it would take this one with it.
    this.clock.soon(() => {
      const isWanted = this.awaited.get(remotePeer.toString()) === subscribed
      if (isWanted) void this.handler?.(stream, link as unknown as Connection)
    })
  }

  /**
   * Makes the member an explicit peer, which gets every message from the first moment. Standing
   * links are few, and may be the only way to a member, so the router must not prune them.
   */
  favour({ remotePeer }: Connection): void {
    this.router.direct.add(remotePeer.toString())
  }

  detach({ remotePeer }: Connection): void {
    this.router.direct.delete(remotePeer.toString())
    this.awaited.delete(remotePeer.toString())
    this.topology?.onDisconnect?.(remotePeer)
  }

  async publish(topic: Topic, news: Uint8Array): Promise<void> {
    await this.router.publish(topic, news)
  }
}
