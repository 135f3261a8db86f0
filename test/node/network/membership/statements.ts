// Statements signed by hand, by keys that are the same in every run.
import { hash } from 'node:crypto'
import { type Certificate, certificates } from '../../../../crypto/certificate.ts'
import { peerSigner, type Signer } from '../../../../crypto/keys.ts'
import { joinHashes, removals } from '../../../../crypto/removal.ts'
import { Ledger } from '../../../../node/network/membership/ledger.ts'
import { idOfStatement, type RawStatement } from '../../../../node/network/membership/statement.ts'

const signers = new Map<string, Signer>()

export function signerOf(label: string): Signer {
  if (!signers.has(label)) signers.set(label, peerSigner(hash('sha256', label, 'buffer')))
  return signers.get(label)!
}

export const keyOf = (label: string) => signerOf(label).publicKey
export const network = keyOf('founder')

/** A certificate, with the label of its holder. */
export type Held = RawStatement & { label: string }

export function admit(by: Held | undefined, label: string, terms: Partial<Certificate> = {}): Held {
  const signed = certificates.sign(signerOf(by?.label ?? label), {
    network,
    authority: by && idOfStatement(by),
    peer: keyOf(label),
    name: label,
    generation: 0,
    owner: keyOf(label),
    level: 'member',
    admin: true,
    issuedAt: 1000,
    ...terms,
  })
  return { kind: 'certificate', signed, label }
}

export function remove(by: Held, label: string, kept: RawStatement[] = []): RawStatement {
  const signed = removals.sign(signerOf(by.label), {
    network,
    authority: idOfStatement(by),
    peer: keyOf(label),
    cause: by.label === label ? 'left' : 'revoked',
    kept: joinHashes(kept.map(idOfStatement)),
  })
  return { kind: 'removal', signed }
}

export const founder = admit(undefined, 'founder')

export const ledgerOf = (...statements: RawStatement[]) =>
  Ledger.of(network, [founder]).with(statements)

export function membersOf(ledger: Ledger): string[] {
  const present = ledger.statuses().filter(({ exclusion }) => !exclusion)
  return present.map(({ certificate }) => certificate.name).sort()
}
