import { grants } from '../../../agents/formats/levels.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { signedMandate } from '../../../crypto/mandate.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import type { Members } from '../../network/membership/members.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import type { Audit } from '../base/audit.ts'
import { levelOf } from './access.ts'
import type { Policy } from './policy.ts'

export interface AuthorityParts {
  store: Store
  members: Members
  policy: Policy
  audit: Audit
  nameOf(peer: PublicKey): string
}

/** A peer that asks for something, with its mandate if it has one for the agent's owner. */
export interface Petitioner {
  from: PublicKey
  mandate?: Signed | undefined
}

/** Who may control an agent. */
export class Authority {
  private readonly mandates: Maps<Signed>

  constructor(private readonly parts: AuthorityParts) {
    this.mandates = new Maps(parts.store, 'mandate')
  }

  /** Lets this peer act for an owner from now on. Their key itself is not kept. */
  adopt(owner: Signer): void {
    this.mandates.put(
      '',
      owner.publicKey,
      signedMandate.sign(owner, { peer: this.parts.members.self.key }),
    )
  }

  /** The other owners that this peer acts for. */
  adopted(): PublicKey[] {
    return this.mandates.keys('')
  }

  mandateFor(agent: string): Signed | undefined {
    const home = this.parts.members.named(homeOf(agent))
    return home && this.mandates.get('', home.owner)
  }

  allMandates(): Signed[] {
    return this.mandates.entries('').map(([, mandate]) => mandate)
  }

  /** A member's own owner, and those whose mandates for it hold. */
  ownersBehind(from: PublicKey, mandates: Signed[]): PublicKey[] {
    const held = mandates.filter(mandate => this.speaksFor(mandate.signer, { from, mandate }))
    const own = this.parts.members.get(from)?.owner
    return [...(own ? [own] : []), ...held.map(({ signer }) => signer)]
  }

  /** An agent obeys its owner, whoever runs its host, and those whom the host's policy names. */
  checkControl(agent: { name: string; owner: PublicKey }, petitioner: Petitioner): void {
    const { members, policy } = this.parts
    const asker = members.get(petitioner.from)
    // Only the level `owner` reaches the host's own agents.
    const needed = agent.owner === members.self.owner ? 'owner' : policy.access.control
    if (asker && grants(levelOf(this.parts, asker.owner), needed)) return
    this.checkOwner(agent, petitioner)
  }

  /** For what no level allows, such as changing an agent's code. */
  checkOwner(agent: { name: string; owner: PublicKey }, petitioner: Petitioner): void {
    if (this.speaksFor(agent.owner, petitioner)) return
    const reason = `${agent.name} belongs to another owner. Run the command on its home peer, or import its owner's key with \`are owner import\`.`
    this.parts.audit.record({
      kind: 'refusal',
      peer: this.parts.nameOf(petitioner.from),
      agent: agent.name,
      reason,
    })
    throw new AreError('forbidden', reason)
  }

  private speaksFor(owner: PublicKey, { from, mandate }: Petitioner): boolean {
    if (this.parts.members.get(from)?.owner === owner) return true
    return mandate?.signer === owner && signedMandate.open(mandate).peer === from
  }
}
