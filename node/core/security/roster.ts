import { readCertificate } from '../../../crypto/certificate.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { type Credentials, cards, type Entry, openCredentials } from './credentials.ts'
import type { Member, Members } from './members.ts'

interface Belonging {
  network: PublicKey
  self: PublicKey
}

const belongingIn = (store: Store): Table<Belonging> => new Table(store, 'network')
const credentialsIn = (store: Store): Maps<Credentials> => new Maps(store, 'roster')

const isSame = (a: Signed, b: Signed): boolean => Buffer.compare(a.bytes, b.bytes) === 0

/** The members that this peer has heard of, with their addresses. */
export class Roster implements Members {
  private readonly byKey = new Map<PublicKey, Entry & { member: Member }>()
  private readonly byName = new Map<string, Member>()
  private readonly stored: Maps<Credentials>

  private constructor(
    store: Store,
    readonly network: PublicKey,
    private readonly selfKey: PublicKey,
  ) {
    this.stored = credentialsIn(store)
    for (const [, credentials] of this.stored.entries(network)) {
      const certificate = readCertificate(credentials.certificate)
      this.index({ credentials, certificate, card: cards.read(credentials.card) })
    }
  }

  /** Undefined until this peer has founded or joined a network. */
  static load(store: Store): Roster | undefined {
    const belonging = belongingIn(store).get('current')
    return belonging && new Roster(store, belonging.network, belonging.self)
  }

  /** Starts on the network of `own`, and forgets any earlier one. */
  static begin(store: Store, own: Entry, others: Entry[] = []): Roster {
    const { network, peer } = own.certificate
    return store.atomically(() => {
      const earlier = belongingIn(store).get('current')
      if (earlier) credentialsIn(store).clear(earlier.network)
      belongingIn(store).put('current', { network, self: peer })
      const roster = new Roster(store, network, peer)
      for (const entry of [own, ...others]) roster.add(entry)
      return roster
    })
  }

  get self(): Member {
    return this.own.member
  }

  get own(): Entry & { member: Member } {
    const own = this.byKey.get(this.selfKey)
    if (!own) throw new Error('The roster lacks this peer')
    return own
  }

  all(): Member[] {
    return [...this.byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, member]) => member)
  }

  get(key: PublicKey): Member | undefined {
    return this.byKey.get(key)?.member
  }

  ever(key: PublicKey): Member | undefined {
    return this.byKey.get(key)?.member
  }

  named(name: string): Member | undefined {
    return this.byName.get(name.toLowerCase())
  }

  entry(key: PublicKey): Entry | undefined {
    return this.byKey.get(key)
  }

  /** In order of name. */
  entries(): Entry[] {
    return this.all().flatMap(({ key }) => this.byKey.get(key) ?? [])
  }

  others(): Entry[] {
    return this.entries().filter(({ certificate }) => certificate.peer !== this.selfKey)
  }

  /** Checks credentials from outside. Most are known already, and cost no signature check. */
  open(credentials: Credentials): Entry {
    const known = this.byKey.get(credentials.card.signer)
    const isKnown =
      known &&
      isSame(known.credentials.certificate, credentials.certificate) &&
      isSame(known.credentials.card, credentials.card)
    return isKnown ? known : openCredentials(credentials, this.network)
  }

  /** Returns the member's entry if it changed. A member keeps the certificate it was first seen with. */
  add(entry: Entry): Entry | undefined {
    const { peer, name } = entry.certificate
    const known = this.byKey.get(peer)
    if (known && known.card.serial >= entry.card.serial) return undefined
    if (!known && this.named(name)) {
      throw new Rejection(`The name ${name} belongs to another member.`)
    }
    if (!known && this.byKey.size >= networkLimits.members) {
      throw new Rejection(`The network is full: it has ${networkLimits.members} members.`)
    }
    const { certificate, credentials } = known ?? entry
    const changed = {
      certificate,
      card: entry.card,
      credentials: { certificate: credentials.certificate, card: entry.credentials.card },
    }
    this.stored.put(this.network, peer, changed.credentials)
    this.index(changed)
    return changed
  }

  private index(entry: Entry): void {
    const { peer: key, name, owner, level } = entry.certificate
    const member = { key, name, owner, level }
    this.byKey.set(key, { ...entry, member })
    this.byName.set(name.toLowerCase(), member)
  }
}
