import { z } from 'zod'
import { groupBy } from '../../../group-by.ts'
import { Maps } from '../../../platform/store/maps.ts'
import { Table } from '../../../platform/store/table.ts'
import { type Component, keepingOf } from '../warehouse/component.ts'
import { trustsAdder } from '../warehouse/trust.ts'
import type { CatalogueParts } from './parts.ts'

const earlierTagsSchema = z.array(
  z.object({ tag: z.string(), version: z.string().optional(), setAt: z.number() }),
)

/** Before any decision that a member has made. */
const longAgo = 0

/** Tarballs that were here before their name was the team's: in an earlier release, or in a scope. */
export class Inheritance {
  /** By name, the tarballs of an earlier release that did not come from the upstream. */
  private readonly inherited: Maps<true>

  private constructor(private readonly parts: CatalogueParts) {
    this.inherited = new Maps(parts.host.store, 'catalogue-inherited')
  }

  static async open(parts: CatalogueParts): Promise<Inheritance> {
    const inheritance = new Inheritance(parts)
    const steps = new Table<true>(parts.host.store, 'catalogue-step')
    if (!steps.has('inherited')) await inheritance.sortEarlierHome()
    steps.put('inherited', true)
    inheritance.enterScopes()
    parts.catalogue.onChange(name => name === undefined && inheritance.enterScopes())
    return inheritance
  }

  /** What an earlier release left here under that name, and the catalogue does not list. */
  of(name: string): Component[] {
    const { catalogue } = this.parts
    if (this.inherited.size(name) === 0) return []
    const { releases, withdrawn } = catalogue.entry(name)
    return this.tarballsOf(name).filter(
      ({ version, integrity }) =>
        this.inherited.get(name, integrity) && !releases.has(version) && !withdrawn.has(version),
    )
  }

  /** Makes the name the team's, with what was inherited under it. */
  claim(name: string): void {
    const { catalogue, facts } = this.parts
    const tarballs = this.of(name)
    if (catalogue.entry(name).standing !== 'team') facts.state(name, { kind: 'claimed' })
    this.enter(tarballs)
  }

  forget(name: string): void {
    this.inherited.clear(name)
  }

  /** After a crash it runs again, to the same result. */
  private async sortEarlierHome(): Promise<void> {
    const { host, warehouse, facts, reservations } = this.parts
    const earlierTags = new Table<unknown>(host.store, 'package-tags')
    const tagged = new Set<string>()
    for await (const [name, tags] of earlierTags.entries()) {
      if (!reservations.isAllowed(name, host.members.self.name)) continue
      tagged.add(name)
      facts.state(name, { kind: 'claimed' }, longAgo)
      for (const { tag, version, setAt } of earlierTagsSchema.parse(tags))
        facts.state(name, { kind: 'tagged', tag, version }, setAt)
    }
    for (const name of groupBy(warehouse.list(), held => held.name).keys()) {
      const isKept = (held: Component): boolean => keepingOf(held) !== 'cached'
      const isPrivate = (held: Component): boolean => warehouse.manifestOf(held).private === true
      // A peer signs for what it only caches when that comes from its upstream.
      const tarballs = this.tarballsOf(name).filter(held => isKept(held) || !this.isOwn(held))
      for (const { integrity } of tarballs) this.inherited.put(name, integrity, true)
      const sure = tarballs.filter(held => isKept(held) || isPrivate(held))
      if (sure.length === 0) continue
      const isTeams = tagged.has(name) || reservations.on(name).length > 0 || sure.some(isPrivate)
      facts.state(name, { kind: isTeams ? 'claimed' : 'undecided' }, longAgo)
      if (isTeams) this.enter(sure)
    }
  }

  /** What was added here before a member reserved its scope, as from the team's former registry. */
  private enterScopes(): void {
    const { warehouse, catalogue, reservations, facts } = this.parts
    if (!reservations.hasTeamScopes()) return
    for (const name of new Set(warehouse.list().map(held => held.name))) {
      if (!reservations.isInTeamScope(name) || catalogue.standingOf(name) !== 'team') continue
      const { releases, withdrawn, standing } = catalogue.entry(name)
      const isNew = ({ version }: Component): boolean =>
        !releases.has(version) && !withdrawn.has(version)
      const tarballs = this.tarballsOf(name).filter(it => it.added && this.isOwn(it) && isNew(it))
      if (tarballs.length === 0) continue
      if (standing !== 'team') facts.state(name, { kind: 'claimed' })
      this.enter(tarballs)
    }
  }

  /** Each counts from when it was added, so peers that do this apart agree on the winner. */
  private enter(tarballs: Component[]): void {
    const { warehouse, facts } = this.parts
    const foremost = (held: Component): Component | undefined =>
      warehouse.versions(held.name).find(({ version }) => version === held.version)
    const published = tarballs
      .filter(held => !held.searchOnly && foremost(held)?.filesHash === held.filesHash)
      .map(held => {
        const { name, version, integrity, addedAt } = held
        const statement = {
          ...{ kind: 'published' as const, version, tags: [], replaces: false },
          receipt: warehouse.receiptOf(held).signed,
          manifest: warehouse.manifestTextOf(held),
          hasMajority: false,
        }
        // A copy may be of files that its adder has replaced since, so it counts only from now.
        const isFirstHand = this.isOwn(held) && foremost(held)?.integrity === integrity
        return facts.sign(name, statement, isFirstHand ? addedAt : undefined)
      })
    facts.merge(...published)
  }

  /** Less what a reservation hides, and what a guest added. */
  private tarballsOf(name: string): Component[] {
    const { host, warehouse, reservations } = this.parts
    return warehouse
      .versions(name)
      .flatMap(held => warehouse.tarballs(held))
      .filter(held => reservations.isAllowed(name, held.addedBy))
      .filter(held => trustsAdder(host, warehouse.receiptOf(held).adder))
  }

  private isOwn(held: Component): boolean {
    const { host, warehouse } = this.parts
    return warehouse.receiptOf(held).adder === host.members.self.key
  }
}
