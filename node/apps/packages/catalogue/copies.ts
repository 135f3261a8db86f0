import { z } from 'zod'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { type Signed, signedSchema } from '../../../../crypto/signed.ts'
import { AreError } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import { MiB } from '../../../limits.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { Spread } from '../warehouse/adding.ts'
import { idOf } from '../warehouse/component.ts'
import { holdingOf } from '../warehouse/holdings.ts'
import type { Receipt } from '../warehouse/receipt.ts'
import { sizeOf } from '../warehouse/upkeep/register.ts'
import type { Publication } from './entry.ts'
import { catalogueLimits } from './limits.ts'
import type { CatalogueParts } from './parts.ts'
import { connectedTeamOf, rankedFor, requireTeammate, teamOf } from './team.ts'

const keepCopy = defineCall({
  name: 'catalogue-keep',
  /** A publication, whose tarball the caller holds. */
  request: signedSchema,
  answer: z.object({}),
})

/** Puts the team's tarballs on other members, and takes theirs. */
export class Copies {
  constructor(private readonly parts: CatalogueParts) {
    parts.host.calls.serve(keepCopy, async (signed, from) => {
      requireTeammate(parts.host, from)
      await this.keep(signed, from)
      return {}
    })
  }

  wanted(): number {
    return Math.min(catalogueLimits.copies, teamOf(this.parts.host).length)
  }

  /** The present members that hold it, by what they last said. Good for one round of questions. */
  lookUp(): (tarball: Receipt) => Member[] {
    const { host, warehouse, library } = this.parts
    const heldUnder = library.lookUp()
    const team = teamOf(host)
    return tarball => {
      const names = heldUnder(tarball.name)
        .filter(held => held.version === tarball.version && held.filesHash === tarball.filesHash)
        .map(({ peer }) => peer)
      if (warehouse.tarball(tarball)) names.push(host.members.self.name)
      return team.filter(({ name }) => names.includes(name))
    }
  }

  /** Asks connected members beside `holders`, until there are enough. This peer must hold it. */
  async spread(publication: Publication, holders: Member[]): Promise<Spread> {
    const spread: Spread = {
      holders: holders.map(it => it.name),
      wanted: this.wanted(),
      refusals: [],
    }
    const { receipt } = publication
    const isPublisher = ({ key }: Member): number => Number(key === receipt.adder)
    // With the publisher first, a holder that acts on old news asks the very members that it did.
    const candidates = rankedFor(idOf(receipt), connectedTeamOf(this.parts.host))
      .filter(({ name }) => !spread.holders.includes(name))
      .sort((a, b) => isPublisher(b) - isPublisher(a))
    while (spread.holders.length < spread.wanted && candidates.length > 0) {
      const next = candidates.splice(0, spread.wanted - spread.holders.length)
      await Promise.all(next.map(member => this.copyTo(member, publication, spread)))
    }
    return spread
  }

  private async copyTo(
    member: Member,
    { fact, receipt }: Publication,
    spread: Spread,
  ): Promise<void> {
    const { copyMs, copyMsPerMiB } = catalogueLimits
    const timeoutMs = copyMs + (copyMsPerMiB * receipt.sizeBytes) / MiB
    try {
      await this.parts.host.calls.call(member.key, keepCopy, fact.signed, timeoutMs)
      spread.holders.push(member.name)
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      spread.refusals.push(error.message)
    }
  }

  /** The bytes come before the fact, so no member lists a version that died with its publisher. */
  private async keep(signed: Signed, from: PublicKey): Promise<void> {
    const { host, facts, sync, exchange, news } = this.parts
    const here = host.members.self.name
    const link = host.network.link(from)
    const holder = host.members.get(from)
    const fact = sync.admit(signed, from)
    // Without the claim, the tarball would lie here as a public one.
    if (!holder || fact?.kind !== 'published' || !(await this.learnsOfClaim(fact.name, from)))
      throw new AreError('conflict', `${here} does not know of that package's publisher yet.`)
    const holding = holdingOf(host, holder, { ...fact, keeping: 'team' })
    this.checkRoom(holding)
    await exchange.keep([holding], { signal: host.halted })
    // The caller's locks ended with its connection, and another may have that version by now.
    if (host.network.link(from) !== link)
      throw new AreError('unreachable', `${here} lost its connection with ${holder.name}.`)
    facts.merge(fact)
    await news.announce()
  }

  private async learnsOfClaim(name: string, from: PublicKey): Promise<boolean> {
    const { catalogue, sync } = this.parts
    if (catalogue.entry(name).standing !== 'team') await sync.pull(from)
    return catalogue.entry(name).standing === 'team'
  }

  private checkRoom(wanted: Receipt): void {
    const { host, warehouse, register, settings } = this.parts
    const roomMiB = settings().teamCopiesMiB
    if (warehouse.tarball(wanted)) return
    if (sizeOf(register.teamCopies()) + wanted.sizeBytes <= roomMiB * MiB) return
    const message = `${host.members.self.name} has only ${roomMiB} MiB for copies. Raise warehouse.teamCopiesMiB there.`
    throw new AreError('forbidden', message)
  }
}

/** Undefined if there are enough copies. */
export function shortageNotice(
  what: string,
  { holders, wanted, refusals }: Spread,
): string | undefined {
  if (holders.length >= wanted) return undefined
  const where = `${holders.length} of ${wanted} machines so far (${holders.join(', ')})`
  return [`${what} on ${where}. Copies follow as members connect.`, ...refusals].join(' ')
}
