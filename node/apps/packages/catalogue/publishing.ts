import { AreError } from '../../../errors.ts'
import type { Spread, Taken } from '../warehouse/adding.ts'
import { idOf } from '../warehouse/component.ts'
import type { Candidate } from '../warehouse/intake.ts'
import type { Copies } from './copies.ts'
import { publicationOf, type Release } from './entry.ts'
import type { FactOf } from './fact.ts'
import type { CatalogueParts } from './parts.ts'
import { connectedTeamOf, teamOf } from './team.ts'
import { VersionLocks } from './version-locks.ts'

export type Published = Pick<Taken, 'outcome' | 'spread'>

/** Enters tarballs into the catalogue, each version once. */
export class Publishing {
  private readonly locks: VersionLocks

  constructor(
    private readonly parts: CatalogueParts,
    private readonly copies: Copies,
  ) {
    this.locks = new VersionLocks(parts.host, parts.sync)
  }

  /** On its return the version is on this disk and on those of `spread`, and neighbours list it. */
  publish(candidate: Candidate): Promise<Published> {
    const { catalogue, sync, news } = this.parts
    const { name, version, filesHash } = candidate.offer
    return this.locks.hold(idOf(candidate.offer), async () => {
      this.checkUnused(candidate)
      const release = catalogue.entry(name).releases.get(version)
      const isKnown = release?.winner.receipt.filesHash === filesHash
      if (release) this.checkRight(candidate, release)
      const published = isKnown
        ? await this.repeat(candidate, release)
        : { outcome: 'added' as const, spread: await this.enter(candidate, release !== undefined) }
      await Promise.all([sync.tellNeighbours(), news.announce()])
      return published
    })
  }

  private checkUnused({ offer }: Candidate): void {
    const { host, catalogue } = this.parts
    const by = catalogue.entry(offer.name).withdrawn.get(offer.version)
    if (by === undefined) return
    const message = `${idOf(offer)} was withdrawn by ${host.nameOf(by)}, and its number is never used again. Give this one a new version.`
    throw new AreError('conflict', message)
  }

  /** Its publisher may send the same files again, as after a lost answer, or replace them. */
  private checkRight({ offer, options }: Candidate, { winner: { receipt } }: Release): void {
    const { host, warehouse } = this.parts
    const isOwn = receipt.adder === host.members.self.key
    const by = `${idOf(offer)} was published by ${host.nameOf(receipt.adder)}`
    if (receipt.filesHash === offer.filesHash) {
      if (isOwn || !options.tags) return
      throw new AreError('conflict', `${by} already. Give this one a new version.`)
    }
    const { replace } = options
    const held = warehouse.tarball(receipt)
    if (isOwn && (typeof replace === 'function' ? held && replace(held) : replace)) return
    const remedy = isOwn && !options.tags ? ', or add it with --replace' : ''
    throw new AreError(
      'conflict',
      `${by} with different files. Give this one a new version${remedy}.`,
    )
  }

  private async repeat(candidate: Candidate, { winner, others }: Release): Promise<Published> {
    const { host, facts, warehouse } = this.parts
    const { offer, options } = candidate
    const { name, version, integrity } = offer
    // The tags that it came with may have moved on since.
    for (const tag of options.tags?.filter(it => !winner.fact.tags.includes(it)) ?? [])
      facts.state(name, { kind: 'tagged', tag, version })
    const isWinner = integrity === winner.receipt.integrity
    const isListed = isWinner || others.some(({ receipt }) => receipt.integrity === integrity)
    const held = warehouse.tarball(offer)
    let outcome: Taken['outcome'] = 'unchanged'
    if (isListed && !(held && (await warehouse.isIntact(held)))) {
      const signed = { receipt: winner.receipt, addedBy: host.nameOf(winner.receipt.adder) }
      await candidate.shelve({ added: true }, isWinner ? signed : undefined)
      outcome = 'added'
    } else if (!isListed && offer.original && !options.tags) {
      // A lockfile from elsewhere may name this tarball. Installs keep getting the first.
      const receipt = warehouse.receiptOf(await candidate.shelve({ added: true }))
      facts.merge(this.factOf(candidate, receipt.signed, { hasMajority: false, replaces: false }))
      outcome = 'added'
    }
    if (!warehouse.tarball(winner.receipt)) return { outcome }
    const holders = this.copies.lookUp()(winner.receipt)
    const connected = holders.filter(({ key }) => host.calls.canReach(key))
    return { outcome, spread: await this.copies.spread(winner, connected) }
  }

  /**
   * The other holders get the fact before this peer stores it. So if it dies meanwhile, it cannot
   * come back with a version that no one saw, and displace one that was acknowledged since.
   */
  private async enter(candidate: Candidate, replaces: boolean): Promise<Spread> {
    const { host, catalogue, facts, warehouse } = this.parts
    const { name } = candidate.offer
    // First, or a crash would leave the tarball here as a public one.
    if (catalogue.entry(name).standing !== 'team') facts.state(name, { kind: 'claimed' })
    const receipt = warehouse.receiptOf(await candidate.shelve({}))
    const hasMajority = 2 * connectedTeamOf(host).length > teamOf(host).length
    const fact = this.factOf(candidate, receipt.signed, { hasMajority, replaces })
    const spread = await this.copies.spread(publicationOf(fact), [host.members.self])
    host.halted.throwIfAborted()
    warehouse.claim(receipt, { added: true })
    facts.merge(fact)
    return spread
  }

  private factOf(
    { offer: { name, version }, manifest, options: { tags = [] } }: Candidate,
    receipt: FactOf<'published'>['receipt'],
    marks: Pick<FactOf<'published'>, 'hasMajority' | 'replaces'>,
  ): FactOf<'published'> {
    const statement = { kind: 'published', version, receipt, manifest, tags, ...marks } as const
    return this.parts.facts.sign(name, statement) as FactOf<'published'>
  }
}
