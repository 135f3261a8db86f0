import type { PublicKey } from '../../../crypto/keys.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { Ledger, type OnFault, throwFault, unlessFaulty } from './ledger.ts'
import type { Member, Members } from './members.ts'
import { type News, writeNews } from './news.ts'
import { type PeerRecord, peerRecords } from './peer-record.ts'
import type { CertificateStatement, RawStatement, Statement } from './statement.ts'
import type { MemberStatus } from './verdict.ts'

interface Belonging {
  network: PublicKey
  /** Fixed, whatever admins sign later: this peer's agents are named after it. */
  self: Member
}

/** What was new in some news. */
export interface Change {
  before: Ledger
  statements: Statement[]
  /** Whose peer records. */
  peerRecords: PublicKey[]
}

const belongingIn = (store: Store): Table<Belonging> => new Table(store, 'network')
// Homes on disk use these tables' names.
const statementsIn = (store: Store): Maps<RawStatement & { at: number }> => new Maps(store, 'deed')
const peerRecordsIn = (store: Store): Maps<Signed> => new Maps(store, 'card')

/** Who this peer was when it founded or joined its network. */
export function ownMemberIn(store: Store): Member | undefined {
  return belongingIn(store).get('current')?.self
}

const memberOf = ({ peer, name, owner, level }: CertificateStatement): Member => ({
  key: peer,
  name,
  owner,
  level,
})

/**
 * The stored ledger, with the members' peer records. A peer that is out still counts itself, so
 * that its own agents go on.
 */
export class Roster implements Members {
  readonly network: PublicKey
  readonly self: Member
  ledger: Ledger
  private readonly peerRecords = new Map<PublicKey, { peerRecord: PeerRecord; signed: Signed }>()
  private readonly everyone = new Map<PublicKey, Member>()
  private readonly present = new Map<PublicKey, Member>()
  private readonly byName = new Map<string, Member>()

  private constructor(
    private readonly store: Store,
    { network, self }: Belonging,
  ) {
    this.network = network
    this.self = self
    const stored = statementsIn(store).entries(network)
    const inOrder = stored.map(([, statement]) => statement).sort((a, b) => a.at - b.at)
    this.ledger = Ledger.of(network, inOrder)
    for (const [key, signed] of peerRecordsIn(store).entries(network)) {
      this.peerRecords.set(key, { peerRecord: peerRecords.read(signed), signed })
    }
    this.index()
  }

  /** Undefined until this peer has founded or joined a network. */
  static load(store: Store): Roster | undefined {
    const belonging = belongingIn(store).get('current')
    return belonging && new Roster(store, belonging)
  }

  /** Starts on the network of `own` with this news, and forgets any earlier one. */
  static begin(store: Store, own: CertificateStatement, news: News): Roster {
    return store.atomically(() => {
      const earlier = belongingIn(store).get('current')
      if (earlier)
        for (const maps of [statementsIn, peerRecordsIn]) maps(store).clear(earlier.network)
      const belonging = { network: own.network, self: memberOf(own) }
      belongingIn(store).put('current', belonging)
      const roster = new Roster(store, belonging)
      roster.adopt(Ledger.of(own.network, news.statements), news.peerRecords)
      return roster
    })
  }

  get own(): MemberStatus {
    const own = this.ledger.statusOf(this.self.key)
    if (!own) throw new Error('The roster lacks this peer')
    return own
  }

  get isOut(): boolean {
    return this.ledger.statusOf(this.self.key)?.exclusion !== undefined
  }

  get size(): number {
    return this.present.size
  }

  all(): Member[] {
    return [...this.present.values()]
  }

  others(): Member[] {
    return this.all().filter(member => member !== this.self)
  }

  admins(): Member[] {
    const { ledger } = this
    return this.all().filter(
      ({ key }) => ledger.isPresent(key) && ledger.statusOf(key)?.adminCertificate,
    )
  }

  get(key: PublicKey): Member | undefined {
    return this.present.get(key)
  }

  ever(key: PublicKey): Member | undefined {
    return this.everyone.get(key)
  }

  wasAdmin(key: PublicKey): boolean {
    return this.ledger.statusOf(key)?.adminCertificate !== undefined
  }

  named(name: string): Member | undefined {
    return this.byName.get(name.toLowerCase())
  }

  peerRecordOf(key: PublicKey): PeerRecord | undefined {
    return this.peerRecords.get(key)?.peerRecord
  }

  nameHistory(now: number): { predecessors: number; networkAgeMs: number } {
    const { chain, issuedAt } = this.own.certificate
    const holders = new Set(this.ledger.claimsTo(this.self.name).map(({ peer }) => peer))
    holders.delete(this.self.key)
    // A machine that was just installed may not know the time yet, but its inviter did.
    const networkAgeMs = Math.max(now, issuedAt) - (chain[0]?.issuedAt ?? issuedAt)
    // Once a peer is out its name may be given again, so the other holders need not be earlier ones.
    if (this.own.exclusion) holders.clear()
    return { predecessors: holders.size, networkAgeMs: Math.max(networkAgeMs, 0) }
  }

  /** Pages that tell these statements, and the peer records of these keys with what makes them count. */
  newsOf(statements: Statement[], keys: PublicKey[]): Uint8Array[] {
    return writeNews(
      [...statements, ...keys.flatMap(key => this.ledger.statusOf(key)?.certificate ?? [])],
      keys.flatMap(key => this.peerRecords.get(key)?.signed ?? []),
    )
  }

  /** Stores a ledger that was made from the present one, and the peer records that are newer. */
  adopt(ledger: Ledger, signedPeerRecords: Signed[] = [], onFault: OnFault = throwFault): Change {
    const before = this.ledger
    const fresh = new Map<PublicKey, { peerRecord: PeerRecord; signed: Signed }>()
    for (const signed of signedPeerRecords) {
      const known = fresh.get(signed.signer) ?? this.peerRecords.get(signed.signer)
      if (!ledger.statusOf(signed.signer)) continue
      if (known && Buffer.compare(known.signed.bytes, signed.bytes) === 0) continue
      unlessFaulty(onFault, () => {
        const peerRecord = peerRecords.open(signed)
        if (peerRecord.serial > (known?.peerRecord.serial ?? -1))
          fresh.set(signed.signer, { peerRecord, signed })
      })
    }
    // Nothing has changed up to here, so a fault that throws leaves no trace.
    for (const [key, entry] of fresh) {
      this.peerRecords.set(key, entry)
      peerRecordsIn(this.store).put(this.network, key, entry.signed)
    }
    const statements = ledger.statements.slice(before.statements.length)
    for (const [index, { id, kind, signed }] of statements.entries()) {
      statementsIn(this.store).put(this.network, id, {
        kind,
        signed,
        at: before.statements.length + index,
      })
    }
    this.ledger = ledger
    if (ledger !== before) this.index()
    return { before, statements, peerRecords: [...fresh.keys()] }
  }

  private index(): void {
    const { self, ledger, everyone, present, byName } = this
    for (const map of [everyone, present, byName]) map.clear()
    for (const { certificate } of ledger.statuses()) {
      everyone.set(certificate.peer, memberOf(certificate))
    }
    everyone.delete(self.key)
    const others = [...everyone.values()].filter(({ key }) => ledger.isPresent(key))
    for (const member of [...others, self]) byName.set(member.name.toLowerCase(), member)
    everyone.set(self.key, self)
    for (const [, member] of [...byName].sort(([a], [b]) => (a < b ? -1 : 1))) {
      present.set(member.key, member)
    }
  }
}
