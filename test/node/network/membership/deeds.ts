// Deeds signed by hand, by keys that are the same in every run.
import { hash } from 'node:crypto'
import { type Certificate, certificates } from '../../../../crypto/certificate.ts'
import { peerSigner, type Signer } from '../../../../crypto/keys.ts'
import { joinHashes, removals } from '../../../../crypto/removal.ts'
import { idOfDeed, type RawDeed } from '../../../../node/network/membership/deed.ts'
import { Ledger } from '../../../../node/network/membership/ledger.ts'

const signers = new Map<string, Signer>()

export function signerOf(label: string): Signer {
  if (!signers.has(label)) signers.set(label, peerSigner(hash('sha256', label, 'buffer')))
  return signers.get(label)!
}

export const keyOf = (label: string) => signerOf(label).publicKey
export const network = keyOf('founder')

/** A certificate, with the label of its holder. */
export type Held = RawDeed & { label: string }

export function admit(by: Held | undefined, label: string, terms: Partial<Certificate> = {}): Held {
  const signed = certificates.sign(signerOf(by?.label ?? label), {
    network,
    authority: by && idOfDeed(by),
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

export function remove(by: Held, label: string, kept: RawDeed[] = []): RawDeed {
  const signed = removals.sign(signerOf(by.label), {
    network,
    authority: idOfDeed(by),
    peer: keyOf(label),
    cause: by.label === label ? 'left' : 'revoked',
    kept: joinHashes(kept.map(idOfDeed)),
  })
  return { kind: 'removal', signed }
}

export const founder = admit(undefined, 'founder')

export const ledgerOf = (...deeds: RawDeed[]) => Ledger.of(network, [founder]).with(deeds)

export function membersOf(ledger: Ledger): string[] {
  const present = ledger.standings().filter(({ exclusion }) => !exclusion)
  return present.map(({ certificate }) => certificate.name).sort()
}
