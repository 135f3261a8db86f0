import type { Level } from '../../crypto/certificate.ts'
import { type PublicKey, peerSigner, type Signer } from '../../crypto/keys.ts'
import { networkLimits } from '../limits.ts'
import type { Clock } from '../platform/clock.ts'
import type { Log } from '../platform/log.ts'
import type { Store } from '../platform/store/store.ts'
import { Connections } from './connections.ts'
import { diagnose, type Finding } from './diagnosis.ts'
import type { Incident } from './membership/changes.ts'
import { enrol, planEnrolment } from './membership/enrolment.ts'
import { nameIn, noticeOfExclusion } from './membership/exclusion.ts'
import { type Fate, Invitations, type Invited, type Offer } from './membership/invitations.ts'
import { Issuer } from './membership/issuer.ts'
import type { Members } from './membership/members.ts'
import { type PeerRecord, peerRecords } from './membership/peer-record.ts'
import { requireNeighbours } from './routing/neighbourhood.ts'
import { reachableAt, requireAnnouncedAddress } from './transport/addresses.ts'
import { AppStreams } from './transport/app-streams.ts'
import { readBootstraps } from './transport/bootstrap.ts'
import { Discovery } from './transport/discovery.ts'
import { openHost } from './transport/host.ts'
import type { Network, Witness } from './transport/network.ts'
import { peerIdOf } from './transport/peer-id.ts'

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
  /** It is not asked before `connect`. */
  witness: Witness
  /** Multiaddrs. Port 0 takes a free port. */
  listen: string[]
  mdns: boolean
  /** A token from `invite`. Without one, the first start founds a network. */
  join?: string
  /** Where members listen, as `HOST:PORT` or multiaddrs. */
  bootstrap?: string[]
  /** Multiaddrs that lead to this peer, and that its machine does not know of. */
  announce?: string[]
  /** How many members this peer picks for standing links in a large network. */
  neighbours?: number
}

/** The directory's gossip. Every member hears it, but for those that are off. */
export interface Notices {
  publish(bytes: Uint8Array): void
  /** The listener checks a notice, and says whether it is fit to be passed on. */
  listen(listener: (bytes: Uint8Array) => boolean): void
}

export interface PeerStatus {
  name: string
  peerId: string
  connected: boolean
  /** The member that relays the link, if it is not direct. */
  via?: string
  /** There is no link now, and one is opened when there is something to send. */
  onDemand?: true
  /** It speaks another protocol than this peer. The text says which to upgrade. */
  incompatible?: string
  /** Its release of ARE, as last heard. */
  version: string
  level: Level
  admin: boolean
  /** Its owner's key. */
  owner: PublicKey
}

/** This peer's place in its network: who the members are, and a way to each that is in reach. */
export interface Mesh {
  network: Network
  members: Members
  notices: Notices
  streams: AppStreams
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
  /** Makes all links anew, for a peer that has found that it went back in time. */
  beginAnew(incarnation: string): void
  /** The other members, in order of name. */
  peers(): PeerStatus[]
  /** Takes refusals and changes of membership. Call it before `connect`. */
  reportTo(record: (incident: Incident) => void): void
  /** `exclusion` says why this peer is out of its network, and what to do, if it is. */
  standing(): { admin: boolean; exclusion: string | undefined }
  /** How many peers have had this one's name, and for how long they may have used it. */
  nameHistory(): { predecessors: number; networkAgeMs: number }
  invite(offer?: Offer): Promise<Invited>
  fateOf(token: string): Fate
  /** The peer is given by name or id, as in `revoke`. */
  promote(peer: string): { name: string; peerId: string }
  /** `admitted` names the present members that it let in. They stay. */
  revoke(peer: string): { name: string; peerId: string; admitted: string[] }
  /** Takes this peer out for good, and returns the names of the members that have confirmed. */
  leave(): Promise<string[]>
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
  const bootstrap = readBootstraps(options.bootstrap ?? [])
  const { announce = [], neighbours = networkLimits.neighbours } = options
  for (const address of announce) requireAnnouncedAddress(address)
  requireNeighbours(neighbours)
  const host = await openHost(options.seed, options.listen, clock)
  const discovery = mdns ? new Discovery(host, clock) : undefined
  const addresses = (): string[] => reachableAt(host.listening, announce)
  const describeSelf = (): Omit<PeerRecord, 'serial'> => ({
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
    const peerRecord = peerRecords.sign(signer, {
      ...describeSelf(),
      serial: Math.floor(clock.now()),
    })
    const roster = await enrol(applicant, plan, peerRecord, {
      host,
      discovery,
      bootstrap,
      clock,
      version,
    })
    const issuer = new Issuer({ roster, signer, clock })
    const invitations = new Invitations(store, clock, roster, issuer)
    let record: ((incident: Incident) => void) | undefined
    const report = (incident: Incident): void => record?.(incident)
    const parts = { ...applicant, host, discovery, roster, invitations, describeSelf, report }
    let hearNotice = (_: Uint8Array): boolean => false
    const notice = (bytes: Uint8Array): boolean => hearNotice(bytes)
    const connections = new Connections({ ...parts, bootstrap, neighbours, notice })
    await store.durable()

    const { links } = connections
    const network = connections.routing.network
    const routeTo = (peer: PublicKey): Pick<PeerStatus, 'via' | 'onDemand' | 'incompatible'> => {
      const mismatch = links.mismatchWith(peer)
      if (mismatch) return { incompatible: mismatch.message }
      const relay = links.get(peer)?.relay
      if (relay) return { via: nameIn(roster.ledger, relay) }
      return network.link(peer)?.onStandby ? { onDemand: true } : {}
    }
    const peerId = peerIdOf(signer.publicKey)
    const isAdmin = (peer: PublicKey): boolean => roster.admins().some(({ key }) => key === peer)
    const commit = ({
      peer,
      statements,
    }: ReturnType<Issuer['revocation']>): { name: string; peerId: string } => {
      connections.commit(statements)
      return { name: nameIn(roster.ledger, peer), peerId: peerIdOf(peer) }
    }
    return {
      network,
      members: roster,
      streams: new AppStreams({
        ...{ libp2p: host.libp2p, links, clock, self: signer.publicKey },
        nameOf: peer => nameIn(roster.ledger, peer),
      }),
      notices: {
        publish: bytes => connections.publish('directory', bytes),
        listen(listener) {
          hearNotice = listener
        },
      },
      peerId,
      addresses: () => addresses().map(address => `${address}/p2p/${peerId}`),
      listening: () => [...host.listening],
      connect: () => connections.start(plan.kind === 'join' ? plan.invitation.inviter : undefined),
      beginAnew: incarnation => connections.beginAnew(incarnation),
      peers: () =>
        roster.others().map(({ key, name, level, owner }) => ({
          name,
          peerId: peerIdOf(key),
          connected: !!network.link(key),
          ...routeTo(key),
          version: network.link(key)?.version ?? roster.peerRecordOf(key)?.release ?? 'unknown',
          level,
          admin: isAdmin(key),
          owner,
        })),
      reportTo(listener) {
        record = listener
      },
      standing: () => ({
        admin: isAdmin(signer.publicKey),
        exclusion: noticeOfExclusion(roster.ledger, signer.publicKey),
      }),
      nameHistory: () => roster.nameHistory(clock.now()),
      invite: (offer = {}) => invitations.invite(offer, addresses()),
      fateOf: token => invitations.fateOf(token),
      promote: given => commit(issuer.promotion(given)),
      revoke(given) {
        const revocation = issuer.revocation(given)
        const admitted = roster.ledger.firmStatementsBy(revocation.peer).map(({ peer }) => peer)
        return {
          ...commit(revocation),
          admitted: roster
            .others()
            .flatMap(({ key, name }) => (admitted.includes(key) ? name : [])),
        }
      },
      async leave() {
        issuer.requireMember()
        const linked = roster.others().flatMap(({ key }) => (links.get(key) ? key : []))
        connections.commit([issuer.removal(signer.publicKey, 'left')])
        return (await connections.informedOf(linked)).map(key => nameIn(roster.ledger, key)).sort()
      },
      diagnose: async () => diagnose(await connections.observe()),
      async stop() {
        await connections.stop()
        await closeHost()
      },
    }
  } catch (error) {
    await closeHost()
    throw error
  }
}
