import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { signedMandate } from '../../../crypto/mandate.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Kernel } from '../kernel.ts'
import { grants, levelOf } from './access.ts'

/** A peer that asks for something, with its mandate if it has one for the agent's owner. */
export interface Petitioner {
  from: PublicKey
  mandate?: Signed | undefined
}

/** Who may control an agent. */
export class Authority {
  private readonly mandates: Maps<Signed>

  constructor(private readonly core: Kernel) {
    this.mandates = new Maps(core.store, 'mandate')
  }

  /** Lets this peer act for an owner from now on. Their key itself is not kept. */
  adopt(owner: Signer): void {
    this.mandates.put(
      '',
      owner.publicKey,
      signedMandate.sign(owner, { peer: this.core.members.self.key }),
    )
  }

  /** The other owners that this peer acts for. */
  adopted(): PublicKey[] {
    return this.mandates.keys('')
  }

  mandateFor(agent: string): Signed | undefined {
    const home = this.core.members.named(homeOf(agent))
    return home && this.mandates.get('', home.owner)
  }

  allMandates(): Signed[] {
    return this.mandates.entries('').map(([, mandate]) => mandate)
  }

  /** A member's own owner, and those whose mandates for it hold. */
  ownersBehind(from: PublicKey, mandates: Signed[]): PublicKey[] {
    const held = mandates.filter(mandate => this.speaksFor(mandate.signer, { from, mandate }))
    const own = this.core.members.get(from)?.owner
    return [...(own ? [own] : []), ...held.map(({ signer }) => signer)]
  }

  /** An agent obeys its owner, whoever runs its host, and those whom the host's policy names. */
  checkControl(agent: { name: string; owner: PublicKey }, petitioner: Petitioner): void {
    const { members, policy } = this.core
    const asker = members.get(petitioner.from)
    // Only the level `owner` reaches the host's own agents.
    const needed = agent.owner === members.self.owner ? 'owner' : policy.access.control
    if (asker && grants(levelOf(this.core, asker.owner), needed)) return
    this.checkOwner(agent, petitioner)
  }

  /** For what no level allows, such as changing an agent's code. */
  checkOwner(agent: { name: string; owner: PublicKey }, petitioner: Petitioner): void {
    if (this.speaksFor(agent.owner, petitioner)) return
    const reason = `${agent.name} belongs to another owner. Run the command on its home peer, or import its owner's key with \`are owner import\`.`
    this.core.audit.record({
      kind: 'refusal',
      peer: this.core.nameOf(petitioner.from),
      agent: agent.name,
      reason,
    })
    throw new AreError('forbidden', reason)
  }

  private speaksFor(owner: PublicKey, { from, mandate }: Petitioner): boolean {
    if (this.core.members.get(from)?.owner === owner) return true
    return mandate?.signer === owner && signedMandate.open(mandate).peer === from
  }
}
