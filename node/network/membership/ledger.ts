import type { Hash } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import { type CertificateDeed, type Deed, idOfDeed, openDeed, type RawDeed } from './deed.ts'
import { judge, type Standing, type Verdict } from './verdict.ts'

/** Takes the reason why one item of some news was left out. */
export type OnFault = (fault: Rejection) => void

export const throwFault: OnFault = fault => {
  throw fault
}

/** Runs the work, and hands its `Rejection` over so that the other items can go on. */
export function unlessFaulty(onFault: OnFault, work: () => void): void {
  try {
    work()
  } catch (error) {
    if (!(error instanceof Rejection)) throw error
    onFault(error)
  }
}

/** A network's deeds, and what follows from them. It never changes, so news can be tried on it. */
export class Ledger {
  /** Each comes after its chain. */
  readonly deeds: Deed[]
  private readonly verdict: Verdict

  private constructor(
    readonly network: PublicKey,
    private readonly byId: ReadonlyMap<Hash, Deed>,
  ) {
    this.deeds = [...byId.values()]
    this.verdict = judge(this.deeds)
  }

  /** For deeds that a ledger has found room for before, in this peer or its inviter. */
  static of(network: PublicKey, raws: RawDeed[]): Ledger {
    const byId = new Map<Hash, Deed>()
    for (const raw of raws) byId.set(idOfDeed(raw), openDeed(raw, network, byId))
    return new Ledger(network, byId)
  }

  /** Returns this very ledger if nothing is new. Known deeds cost no signature check. */
  with(raws: RawDeed[], onFault: OnFault = throwFault): Ledger {
    const fresh = raws.filter(raw => !this.byId.has(idOfDeed(raw)))
    if (fresh.length === 0) return this
    const byId = new Map(this.byId)
    for (const raw of fresh) {
      unlessFaulty(onFault, () => {
        const deed = openDeed(raw, this.network, byId)
        if (byId.has(deed.id)) return
        this.requireRoom(deed, byId.size)
        byId.set(deed.id, deed)
      })
    }
    return byId.size === this.byId.size ? this : new Ledger(this.network, byId)
  }

  standing(key: PublicKey): Standing | undefined {
    return this.verdict.standings.get(key)
  }

  /** Present and former members. */
  standings(): Standing[] {
    return [...this.verdict.standings.values()]
  }

  isPresent(key: PublicKey): boolean {
    const standing = this.standing(key)
    return standing !== undefined && !standing.exclusion
  }

  /** What the key has signed that holds beyond dispute. */
  firmDeedsBy(key: PublicKey): Deed[] {
    return [...this.verdict.firm].filter(deed => deed.signed.signer === key)
  }

  /** Every certificate ever made for the name, in any letter case. */
  claimsTo(name: string): CertificateDeed[] {
    return this.deeds
      .filter(deed => deed.kind === 'certificate')
      .filter(deed => deed.name.toLowerCase() === name.toLowerCase())
  }

  /** Neither certificates nor the deeds of former members can use up the room for removals. */
  private requireRoom(deed: Deed, size: number): void {
    const proof = this.standing(deed.signed.signer)?.exclusion?.proof
    const isLate = proof !== undefined && !(proof.kind === 'removal' && proof.kept.has(deed.id))
    const isFull = isLate
      ? size - this.verdict.firm.size >= networkLimits.voidDeeds
      : size >= networkLimits.deeds * (deed.kind === 'removal' ? 2 : 1)
    if (isFull) throw new Rejection("The record of this network's members is full.")
  }
}
