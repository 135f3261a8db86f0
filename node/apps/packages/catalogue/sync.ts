import pLimit from 'p-limit'
import { z } from 'zod'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { countSchema } from '../../../../crypto/packing.ts'
import { type Signed, signedSchema } from '../../../../crypto/signed.ts'
import { AreError } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { Link } from '../../../network/transport/network.ts'
import type { AppHost } from '../../app-host.ts'
import { connectedMembers, syncWithMembers } from '../warehouse/anti-entropy.ts'
import { audited } from '../warehouse/audited.ts'
import { hasSay } from '../warehouse/trust.ts'
import { type Fact, openFact } from './fact.ts'
import type { FactStore } from './fact-store.ts'
import { catalogueLimits } from './limits.ts'
import { isTeammate, teamOf } from './team.ts'

const listDigests = defineCall({
  name: 'catalogue-digests',
  request: z.object({}),
  answer: z.array(z.string()).length(catalogueLimits.buckets),
})

const listFacts = defineCall({
  name: 'catalogue-facts',
  request: z.object({ bucket: countSchema, known: z.array(z.string()) }),
  answer: z.object({ facts: z.array(signedSchema), more: z.boolean() }),
})

const catchUp = defineCall({
  name: 'catalogue-changed',
  request: z.object({ digest: z.string() }),
  /** Whether the peer now has all the caller's facts on its disk. */
  answer: z.boolean(),
})

/** Keeps the catalogue whole at every member: each tells its neighbours of a change, and they pull. */
export class CatalogueSync {
  private readonly firstPulls = new WeakMap<Link, Promise<unknown>>()
  private readonly pulled = new WeakSet<Link>()
  private readonly told = new WeakMap<Link, { digest: string; isTaken: Promise<boolean> }>()
  private isRelayDue = false

  constructor(
    private readonly host: AppHost,
    private readonly facts: FactStore,
  ) {
    host.calls.serve(listDigests, (_, from) => {
      this.requireReader(from)
      return facts.digests()
    })
    host.calls.serve(listFacts, ({ bucket, known }, from) => {
      this.requireReader(from)
      return pageOf(facts.inBucket(bucket), new Set(known))
    })
    host.calls.serve(catchUp, ({ digest }, from) => {
      if (!isTeammate(host, from)) return false
      return digest === facts.digest() || this.pull(from)
    })
    syncWithMembers(host, async member => this.isNeighbour(member) && this.tell(member))
    facts.onChange(() => this.relaySoon())
  }

  /** A peer that was off must not answer from its old catalogue while a neighbour knows better. */
  async caughtUp(): Promise<void> {
    const { members, network } = this.host
    if (members.self.level === 'guest') return
    const pulls: Promise<unknown>[] = []
    for (const { key } of members.all()) {
      const link = network.link(key)
      if (!link || link.onStandby || this.pulled.has(link) || !isTeammate(this.host, key)) continue
      const pull = this.firstPulls.get(link) ?? this.pull(key).finally(() => this.pulled.add(link))
      this.firstPulls.set(link, pull)
      pulls.push(pull)
    }
    if (pulls.length > 0) await Promise.all(pulls)
  }

  /** Resolves once the neighbours have every fact, or have failed. They pass them on. */
  async tellNeighbours(): Promise<void> {
    const neighbours = connectedMembers(this.host).filter(member => this.isNeighbour(member))
    await Promise.all(neighbours.map(member => this.tell(member)))
    await this.host.store.durable()
  }

  /** Returns the members that will have to learn of it later. */
  async tellEveryone(): Promise<string[]> {
    const others = teamOf(this.host).filter(({ key }) => key !== this.host.members.self.key)
    const told = await Promise.all(others.map(member => this.tell(member)))
    await this.host.store.durable()
    return others.filter((_, at) => !told[at]).map(({ name }) => name)
  }

  /** Resolves with whether this peer now has all the facts of that one. */
  async pull(peer: PublicKey): Promise<boolean> {
    const theirs = await this.host.calls.attempt(peer, listDigests, {})
    if (!theirs) return false
    const differing = this.facts.digests().flatMap((own, at) => (own === theirs[at] ? [] : at))
    const atOnce = pLimit(catalogueLimits.bucketsAtOnce)
    return (await atOnce.map(differing, bucket => this.pullBucket(peer, bucket))).every(Boolean)
  }

  /**
   * Undefined for a false fact, and for one whose signer has no right that this peer knows of yet.
   * Former members count, since a peer that is revoked can bring no new fact in.
   */
  admit(signed: Signed, from: PublicKey): Fact | undefined {
    const { members } = this.host
    if (members.ever(signed.signer)?.level !== 'member') return undefined
    const fact = audited(this.host, this.host.nameOf(from), () => openFact(signed))
    const needsAdmin = fact && 'byAdmin' in fact && fact.byAdmin
    return needsAdmin && !members.wasAdmin(signed.signer) ? undefined : fact
  }

  private async pullBucket(peer: PublicKey, bucket: number): Promise<boolean> {
    const known = new Set(this.facts.inBucket(bucket).map(({ id }) => id))
    let isWhole = true
    for (;;) {
      const page = await this.host.calls.attempt(peer, listFacts, { bucket, known: [...known] })
      if (!page) return false
      const admitted = page.facts.flatMap(signed => this.admit(signed, peer) ?? [])
      const before = known.size
      for (const { id } of admitted) known.add(id)
      this.facts.merge(...admitted)
      isWhole &&= admitted.length === page.facts.length
      if (!page.more || known.size === before) return isWhole && !page.more
    }
  }

  private async tell({ key }: Member): Promise<boolean> {
    const { calls, members, network } = this.host
    const link = network.link(key)
    if (!link || members.self.level === 'guest' || !hasSay(this.host, key)) return false
    const digest = this.facts.digest()
    const earlier = this.told.get(link)
    if (earlier?.digest === digest) return earlier.isTaken
    const telling = { digest, isTaken: calls.attempt(key, catchUp, { digest }).then(Boolean) }
    this.told.set(link, telling)
    const isTaken = await telling.isTaken
    if (!isTaken && this.told.get(link) === telling) this.told.delete(link)
    return isTaken
  }

  private relaySoon(): void {
    if (this.isRelayDue) return
    this.isRelayDue = true
    this.host.tasks.detach(() => {
      this.isRelayDue = false
      return this.tellNeighbours()
    })
  }

  /** A member on standby hears it from its own neighbours. */
  private isNeighbour({ key }: Member): boolean {
    return !this.host.network.link(key)?.onStandby
  }

  private requireReader(peer: PublicKey): void {
    if (hasSay(this.host, peer)) return
    const message = `${this.host.members.self.name} shows its catalogue to members only.`
    throw new AreError('forbidden', message)
  }
}

function pageOf(all: Fact[], known: Set<string>): { facts: Signed[]; more: boolean } {
  const facts: Signed[] = []
  let sizeBytes = 0
  for (const { id, signed } of all) {
    if (known.has(id)) continue
    if (sizeBytes >= catalogueLimits.pageBytes) return { facts, more: true }
    facts.push(signed)
    sizeBytes += signed.bytes.length
  }
  return { facts, more: false }
}
