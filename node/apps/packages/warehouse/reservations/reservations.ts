import type { PublicKey } from '../../../../../crypto/keys.ts'
import type { AppHost } from '../../../app-host.ts'
import { compareText } from '../component.ts'
import type { WarehouseSettings } from '../settings.ts'
import { hasSay } from '../trust.ts'
import { Board } from './board.ts'
import { allow, type Reservation, type Rules, ruleFor, rulesOf } from './rules.ts'

/** Who may add which packages. The peer that asks for a package applies them, not its holder. */
export class Reservations {
  private readonly board: Board
  private own: { settings: WarehouseSettings; rules: Rules } | undefined

  constructor(
    private readonly host: AppHost,
    private readonly settings: () => WarehouseSettings,
  ) {
    this.board = new Board(host, () => Object.entries(settings().reserved))
  }

  isAllowed(name: string, addedBy: string): boolean {
    return allow(this.on(name), addedBy)
  }

  /** Those in force here. This peer's own word overrides the others'. */
  on(name: string): Reservation[] {
    const own = ruleFor(this.ownRules(), name)
    if (own) return [own]
    return [...this.board.posted].flatMap(([signer, { rules }]) => {
      const rule = ruleFor(rules, name)
      return rule && this.follows(signer) ? [rule] : []
    })
  }

  all(): (Reservation & { inForce: boolean })[] {
    const others = [...this.board.posted].filter(([signer]) => this.follows(signer))
    return [this.ownRules(), ...others.map(([, { rules }]) => rules)]
      .flatMap(rules => [...rules.values()])
      .map(rule => ({ ...rule, inForce: this.on(rule.name).includes(rule) }))
      .sort((a, b) => compareText(a.name, b.name) || compareText(a.by, b.by))
  }

  /** Tells the other members now, and returns those that will have to learn of it later. */
  async announce(): Promise<string[]> {
    const { members } = this.host
    const others = members.all().filter(({ key }) => key !== members.self.key)
    const told = await Promise.all(others.map(member => this.board.tell(member)))
    return others.filter((_, at) => !told[at]).map(({ name }) => name)
  }

  private follows(signer: PublicKey): boolean {
    return signer !== this.host.members.self.key && hasSay(this.host, signer)
  }

  private ownRules(): Rules {
    const settings = this.settings()
    if (this.own?.settings !== settings) {
      const rules = rulesOf(this.host.members.self.name, Object.entries(settings.reserved))
      this.own = { settings, rules }
    }
    return this.own.rules
  }
}
