import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { PublicKey } from '../../../../../crypto/keys.ts'
import { type Signed, SignedKind } from '../../../../../crypto/signed.ts'
import { Maps } from '../../../../platform/store/maps.ts'
import type { AppHost } from '../../../app-host.ts'
import { reservationsName, reservedSchema } from '../../catalogue/fact.ts'
import type { FactStore } from '../../catalogue/fact-store.ts'
import { compareText } from '../component.ts'
import type { WarehouseSettings } from '../settings.ts'
import { hasSay, trustsAdder } from '../trust.ts'
import { allow, type Reservation, type Rules, ruleFor, rulesOf } from './rules.ts'

type List = z.infer<typeof reservedSchema>

/** As releases up to 0.2.0 stored them. One holds until its author has a list in the catalogue. */
const earlierLists = new SignedKind('list of reservations', z.object({ reserved: reservedSchema }))

/**
 * Who may add which packages. Each member's list is a fact of the catalogue, so it holds while its
 * author is off. The peer that asks for a package applies them, not its holder.
 */
export class Reservations {
  /** Changes with any list. */
  revision = 0
  private readonly lists = new Map<PublicKey, { reserved: List; rules: Rules }>()

  constructor(
    private readonly host: AppHost,
    private readonly facts: FactStore,
    private readonly settings: () => WarehouseSettings,
  ) {
    const earlier = new Maps<Signed>(host.store, 'package-reservations')
    for (const [, signed] of earlier.entries('all'))
      if (signed.signer !== host.members.self.key)
        this.index(signed.signer, earlierLists.read(signed).reserved)
    facts.onChange(name => name === reservationsName && this.reread())
    this.reread()
  }

  isAllowed(name: string, addedBy: string): boolean {
    return allow(this.on(name), addedBy)
  }

  /** Those in force here. This peer's own word overrides the others'. */
  on(name: string): Reservation[] {
    const own = this.lists.get(this.host.members.self.key)
    const ownRule = own && ruleFor(own.rules, name)
    if (ownRule) return [ownRule]
    return [...this.lists].flatMap(([signer, { rules }]) => {
      const rule = ruleFor(rules, name)
      return rule && hasSay(this.host, signer) ? [rule] : []
    })
  }

  all(): (Reservation & { inForce: boolean })[] {
    return [...this.lists]
      .filter(([signer]) => hasSay(this.host, signer))
      .flatMap(([, { rules }]) => [...rules.values()])
      .map(rule => ({ ...rule, inForce: this.on(rule.name).includes(rule) }))
      .sort((a, b) => compareText(a.name, b.name) || compareText(a.by, b.by))
  }

  /** A scope stays the team's after its member has gone, or its names would reach the upstream. */
  isInTeamScope(name: string): boolean {
    if (!name.startsWith('@')) return false
    const scope = name.slice(0, name.indexOf('/')).toLowerCase()
    for (const [signer, { rules }] of this.lists)
      if (rules.has(scope) && trustsAdder(this.host, signer)) return true
    return false
  }

  hasTeamScopes(): boolean {
    const isScope = ([name]: List[number]): boolean => /^@[^/]+$/.test(name)
    return [...this.lists.values()].some(({ reserved }) => reserved.some(isScope))
  }

  /** After a restore, a peer gets its own newer list back from the others, and then outbids it. */
  signOwn(): void {
    const { members, store } = this.host
    const reserved = Object.entries(this.settings().reserved)
    const hadEarlier = new Maps(store, 'package-reservations').get('all', members.self.key)
    const last = this.lists.get(members.self.key)?.reserved ?? (hadEarlier ? undefined : [])
    if (!isDeepStrictEqual(reserved, last))
      this.facts.state(reservationsName, { kind: 'reserved', reserved })
  }

  private reread(): void {
    for (const fact of this.facts.of(reservationsName))
      if (fact.kind === 'reserved') this.index(fact.signer, fact.reserved)
    this.revision++
    this.signOwn()
  }

  private index(signer: PublicKey, reserved: List): void {
    this.lists.set(signer, { reserved, rules: rulesOf(this.host.nameOf(signer), reserved) })
  }
}
