import type { Hash } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import {
  type CertificateStatement,
  idOfStatement,
  openStatement,
  type RawStatement,
  type Statement,
} from './statement.ts'
import { judge, type MemberStatus, type Verdict } from './verdict.ts'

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

/** A network's statements, and what follows from them. It never changes, so news can be tried on it. */
export class Ledger {
  /** Each comes after its chain. */
  readonly statements: Statement[]
  private readonly verdict: Verdict

  private constructor(
    readonly network: PublicKey,
    private readonly byId: ReadonlyMap<Hash, Statement>,
  ) {
    this.statements = [...byId.values()]
    this.verdict = judge(this.statements)
  }

  /** For statements that a ledger has found room for before, in this peer or its inviter. */
  static of(network: PublicKey, raws: RawStatement[]): Ledger {
    const byId = new Map<Hash, Statement>()
    for (const raw of raws) byId.set(idOfStatement(raw), openStatement(raw, network, byId))
    return new Ledger(network, byId)
  }

  /** Returns this very ledger if nothing is new. Known statements cost no signature check. */
  with(raws: RawStatement[], onFault: OnFault = throwFault): Ledger {
    const fresh = raws.filter(raw => !this.byId.has(idOfStatement(raw)))
    if (fresh.length === 0) return this
    const byId = new Map(this.byId)
    for (const raw of fresh) {
      unlessFaulty(onFault, () => {
        const statement = openStatement(raw, this.network, byId)
        if (byId.has(statement.id)) return
        this.requireRoom(statement, byId.size)
        byId.set(statement.id, statement)
      })
    }
    return byId.size === this.byId.size ? this : new Ledger(this.network, byId)
  }

  statusOf(key: PublicKey): MemberStatus | undefined {
    return this.verdict.statuses.get(key)
  }

  /** Present and former members. */
  statuses(): MemberStatus[] {
    return [...this.verdict.statuses.values()]
  }

  isPresent(key: PublicKey): boolean {
    const status = this.statusOf(key)
    return status !== undefined && !status.exclusion
  }

  /** What the key has signed that holds beyond dispute. */
  firmStatementsBy(key: PublicKey): Statement[] {
    return [...this.verdict.firm].filter(statement => statement.signed.signer === key)
  }

  /** Every certificate ever made for the name, in any letter case. */
  claimsTo(name: string): CertificateStatement[] {
    return this.statements
      .filter(statement => statement.kind === 'certificate')
      .filter(statement => statement.name.toLowerCase() === name.toLowerCase())
  }

  /** Neither certificates nor the statements of former members can use up the room for removals. */
  private requireRoom(statement: Statement, size: number): void {
    const proof = this.statusOf(statement.signed.signer)?.exclusion?.proof
    const isLate =
      proof !== undefined && !(proof.kind === 'removal' && proof.kept.has(statement.id))
    const isFull = isLate
      ? size - this.verdict.firm.size >= networkLimits.voidStatements
      : size >= networkLimits.statements * (statement.kind === 'removal' ? 2 : 1)
    if (isFull) throw new Rejection("The record of this network's members is full.")
  }
}
