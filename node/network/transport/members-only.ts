import type { GossipSubComponents } from '@libp2p/gossipsub'
import type { StreamHandler } from '@libp2p/interface'
import { networkLimits } from '../../limits.ts'
import type { Links } from './links.ts'

export type Registrar = GossipSubComponents['registrar']

/**
 * Hosts one of libp2p's services for members only. The service gets a registrar of its own, so it
 * sees no stream but those of links, and needs no identify. It is loaded when it is first used.
 */
export class MembersOnly<Service extends { stop(): Promise<void> }> {
  private readonly handlers = new Map<string, StreamHandler>()
  private loading: Promise<Service> | undefined
  private stopped = false

  constructor(
    private readonly links: Links,
    private readonly protocols: string[],
    private readonly open: (registrar: Registrar) => Promise<Service>,
  ) {}

  async serve(): Promise<void> {
    const streams = networkLimits.circuitsPerLink
    const limits = { maxInboundStreams: streams, maxOutboundStreams: streams }
    for (const protocol of this.protocols) {
      await this.links.handle(protocol, limits, async (stream, connection) => {
        await this.load()
        await this.handlers.get(protocol)?.(stream, connection)
      })
    }
  }

  async load(): Promise<Service> {
    if (this.stopped) throw new Error('The peer has stopped.')
    const registrar: Partial<Registrar> = {
      handle: async (protocol, handler) => void this.handlers.set(protocol, handler),
      unhandle: async () => {},
      register: async protocol => protocol,
      unregister: () => {},
    }
    this.loading ??= this.open(registrar as Registrar)
    return this.loading
  }

  async stop(): Promise<void> {
    this.stopped = true
    await (await this.loading)?.stop()
  }
}
