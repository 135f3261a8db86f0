import type { PackageOrigin } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { grants } from '../../../../agents/formats/levels.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import type { AppHost } from '../../app-host.ts'
import type { Component } from '../warehouse/component.ts'
import type { Reservations } from '../warehouse/reservations/reservations.ts'
import { hasSay, trustsAdder } from '../warehouse/trust.ts'
import type { Entry, Release, Standing } from './entry.ts'
import { reservationsName } from './fact.ts'
import type { FactStore } from './fact-store.ts'
import type { CatalogueSync } from './sync.ts'

export type Found = Pick<Component, 'name' | 'version' | 'filesHash'> &
  Pick<PackageOrigin, 'addedBy' | 'searchOnly'>

/** Whose each name is, and so who may see it. It answers from memory, whoever is off. */
export class Catalogue {
  constructor(
    private readonly host: AppHost,
    private readonly facts: FactStore,
    private readonly reservations: Reservations,
    private readonly sync: CatalogueSync,
  ) {}

  /** Await it before an answer that must hold for a peer that has just come back. */
  caughtUp(): Promise<void> {
    return this.sync.caughtUp()
  }

  entry(name: string): Entry {
    return this.facts.entry(name)
  }

  /** Changes with any fact. */
  digest(): string {
    return this.facts.digest()
  }

  /** Those of which there is any fact. */
  names(): string[] {
    return this.facts.names().filter(name => name !== reservationsName)
  }

  standingOf(name: string): Standing {
    const { standing } = this.entry(name)
    if (standing === 'team' || standing === 'mirror') return standing
    return this.reservations.isInTeamScope(name) ? 'team' : (standing ?? 'mirror')
  }

  /** The one rule for every door. A caller of the registry with no token is a guest. */
  maySee(level: Level, name: string): boolean {
    return grants(level, 'member') || this.standingOf(name) === 'mirror'
  }

  /** For a door that cannot tell one name from another. */
  maySeeAll(level: Level): boolean {
    if (grants(level, 'member')) return true
    return (
      !this.reservations.hasTeamScopes() && this.names().every(name => this.maySee(level, name))
    )
  }

  mayAskUpstream(name: string): boolean {
    return this.standingOf(name) === 'mirror' && this.reservations.on(name).length === 0
  }

  /** Why nothing that a peer has added under a name is offered here, if that is so. */
  whyHidden(name: string, adder: PublicKey): 'reserved' | 'guest' | undefined {
    if (!this.reservations.isAllowed(name, this.host.nameOf(adder))) return 'reserved'
    return trustsAdder(this.host, adder) ? undefined : 'guest'
  }

  isAllowed({ winner: { receipt } }: Release): boolean {
    return this.whyHidden(receipt.name, receipt.adder) === undefined
  }

  /** Whether a search or a trial may use what some peer says that it holds. */
  offers({ name, version, filesHash, addedBy, searchOnly }: Found): boolean {
    const { releases, withdrawn } = this.entry(name)
    // An installed folder of the team's is searchable until its version is published.
    const standsIn = searchOnly && !releases.has(version) && !withdrawn.has(version)
    if (this.standingOf(name) === 'team' && !standsIn) {
      const release = releases.get(version)
      return release?.winner.receipt.filesHash === filesHash && this.isAllowed(release)
    }
    const adder = this.host.members.named(addedBy)
    return this.reservations.isAllowed(name, addedBy) && (!adder || hasSay(this.host, adder.key))
  }

  /** With no name, the standing of any may have changed. */
  onChange(listener: (name?: string) => void): void {
    this.facts.onChange(name => (name === reservationsName ? listener() : listener(name)))
  }
}
