import type { Level } from '../../../crypto/certificate.ts'
import { peerSigner, type Signer } from '../../../crypto/keys.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import { reachableAt } from '../../platform/network/addresses.ts'
import { Discovery } from '../../platform/network/discovery.ts'
import { openHost } from '../../platform/network/host.ts'
import type { Network } from '../../platform/network/network.ts'
import { peerIdOf } from '../../platform/network/peer-id.ts'
import type { Store } from '../../platform/store/store.ts'
import { Connections } from './connections.ts'
import { type Card, cards } from './credentials.ts'
import { diagnose, type Finding } from './diagnosis.ts'
import { enrol, planEnrolment } from './enrolment.ts'
import { Invitations } from './invitations.ts'
import type { Members } from './members.ts'

export { type Finding, peerIdOf }

export interface MeshOptions {
  store: Store
  clock: Clock
  log: Log
  /** The seed of the peer's Ed25519 key, which is its libp2p identity. */
  seed: Uint8Array
  owner: Signer
  name: string
  /** The release of ARE. */
  version: string
  incarnation: string
  /** Multiaddrs. Port 0 takes a free port. */
  listen: string[]
  mdns: boolean
  /** A token from `invite`. Without one, the first start founds a network. */
  join?: string
}

export interface PeerStatus {
  name: string
  peerId: string
  connected: boolean
  /** Its release of ARE, as last heard. */
  version: string
}

/** This peer's place in its network: who the members are, and a link with each that is in reach. */
export interface Mesh {
  network: Network
  members: Members
  peerId: string
  /** Where this peer can be reached, each ending in `/p2p/<peerId>`. */
  addresses(): string[]
  /** The listen multiaddrs with their real ports. */
  listening(): string[]
  /**
   * Starts to dial and to answer; call it after `network.listen`. Resolves after one short round of
   * dials. After a join it waits for all members to be tried, and fails if the inviter is lost.
   */
  connect(): Promise<void>
  /** The other members, in order of name. */
  peers(): PeerStatus[]
  invite(level: Level): Promise<{ token: string; expiresAt: number }>
  diagnose(): Promise<Finding[]>
  /** The network's listener hears nothing after this call, not even `down`. */
  stop(): Promise<void>
}

/** Listens, and founds, joins or resumes a network. A user's mistake throws an `AreError`. */
export async function openMesh(options: MeshOptions): Promise<Mesh> {
  const { store, clock, version, mdns } = options
  const signer = peerSigner(options.seed)
  const applicant = { ...options, signer }
  const plan = planEnrolment(applicant, options.join)
  const host = await openHost(options.seed, options.listen)
  const discovery = mdns ? new Discovery(host, clock) : undefined
  const addresses = (): string[] => reachableAt(host.listening)
  const describeSelf = (): Omit<Card, 'serial'> => ({
    addresses: addresses(),
    release: version,
    mdns,
  })
  const closeHost = async (): Promise<void> => {
    await discovery?.stop()
    await host.libp2p.stop()
  }

  try {
    await discovery?.start()
    const card = cards.sign(signer, { ...describeSelf(), serial: Math.floor(clock.now()) })
    const roster = await enrol(applicant, plan, card, { host, discovery, clock, version })
    const invitations = new Invitations(store, clock, roster, signer)
    const parts = { ...applicant, host, discovery, roster, invitations, describeSelf }
    const connections = new Connections(parts)
    await store.durable()

    const { links } = connections
    const peerId = peerIdOf(signer.publicKey)
    return {
      network: links,
      members: roster,
      peerId,
      addresses: () => addresses().map(address => `${address}/p2p/${peerId}`),
      listening: () => [...host.listening],
      connect: () => connections.start(plan.kind === 'join' ? plan.invitation.inviter : undefined),
      peers: () =>
        roster.others().map(({ certificate: { peer, name }, card }) => {
          const link = links.link(peer)
          return {
            name,
            peerId: peerIdOf(peer),
            connected: !!link,
            version: link?.version ?? card.release,
          }
        }),
      invite: level => invitations.invite(level, addresses()),
      diagnose: async () => diagnose(await connections.observe()),
      stop() {
        connections.stop()
        return closeHost()
      },
    }
  } catch (error) {
    await closeHost()
    throw error
  }
}
