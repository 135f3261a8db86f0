import { TopicValidatorResult } from '@libp2p/gossipsub'
import type { Connection } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Host } from './host.ts'
import { keyOfPeerId } from './peer-id.ts'
import { type Topic, topics } from './services.ts'

/** Gossipsub on the standing links. */
export class Gossip {
  /** By peer id. Each resolves once that peer is in the mesh, and so is sent every message. */
  private readonly grafts = new Map<string, PromiseWithResolvers<void>>()

  /** `heard` says whether the news is fit to be passed on. */
  constructor(
    private readonly libp2p: Host['libp2p'],
    heard: (topic: Topic, from: PublicKey, news: Uint8Array) => boolean,
  ) {
    const { pubsub } = libp2p.services
    for (const [topic, limitBytes] of Object.entries(topics)) {
      pubsub.topicValidators.set(topic, (source, { data }) => {
        const from = keyOfPeerId(source)
        const isFit = from && data.length <= limitBytes && heard(topic as Topic, from, data)
        return isFit ? TopicValidatorResult.Accept : TopicValidatorResult.Ignore
      })
      pubsub.subscribe(topic)
    }
    pubsub.addEventListener('gossipsub:graft', ({ detail }) => {
      if (detail.topic === 'members') this.graftOf(detail.peerId).resolve()
    })
  }

  carries(protocol: string): boolean {
    return this.libp2p.services.pubsub.protocols.includes(protocol)
  }

  /** Resolves once all that is published from then on is sent to that member. */
  async attach(connection: Connection): Promise<void> {
    const { promise } = this.graftOf(connection.remotePeer.toString())
    await Promise.all([this.libp2p.services.identify.identify(connection), promise])
  }

  /**
   * libp2p tells its services that a peer has gone only when no connection with it is left, and a
   * link's successor may be open already. It also tells them when the peer has lost its protocols.
   */
  detach({ remotePeer }: Connection): void {
    this.grafts.delete(remotePeer.toString())
    this.libp2p.peerStore.patch(remotePeer, { protocols: [] }).catch(() => {})
  }

  async publish(topic: Topic, news: Uint8Array): Promise<void> {
    await this.libp2p.services.pubsub.publish(topic, news)
  }

  private graftOf(peerId: string): PromiseWithResolvers<void> {
    const graft = this.grafts.get(peerId) ?? Promise.withResolvers()
    this.grafts.set(peerId, graft)
    return graft
  }
}
