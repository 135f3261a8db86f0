// Why a key is out of its network, in words.
import type { PublicKey } from '../../../crypto/keys.ts'
import { peerIdOf } from '../transport/peer-id.ts'
import type { Ledger } from './ledger.ts'

export function nameIn(ledger: Ledger, key: PublicKey): string {
  return ledger.statusOf(key)?.certificate.name ?? peerIdOf(key)
}

/** Undefined unless the key is a former member's. It reads the same at every peer. */
export function whyOut(ledger: Ledger, key: PublicKey): string | undefined {
  const exclusion = ledger.statusOf(key)?.exclusion
  if (!exclusion) return undefined
  const { cause, proof, disputed } = exclusion
  const name = nameIn(ledger, key)
  const admin = nameIn(ledger, proof.signed.signer)
  const reason = {
    left: `${name} has left the network.`,
    revoked: `${name} was revoked by ${admin}.`,
    replaced: `${name} was replaced: ${admin} gave its name to a new machine.`,
    displaced: `${name} lost its name: ${admin} gave it to another peer, whose claim comes first.`,
    void: `The certificate of ${name} is void: it rests on ${nameIn(ledger, proof.peer)}, whose removal did not keep it.`,
  }[cause]
  return disputed && cause !== 'left'
    ? `${reason} Admins removed each other, and then both removals count.`
    : reason
}

/** What a peer that is out tells its own user. */
export function noticeOfExclusion(ledger: Ledger, self: PublicKey): string | undefined {
  const cause = ledger.statusOf(self)?.exclusion?.cause
  if (!cause) return undefined
  const next =
    cause === 'void'
      ? 'To come back, get a token from an admin, and restart with `are up --join TOKEN`.'
      : `To join a network, start a new peer: \`are up --home NEW-FOLDER${cause === 'displaced' ? ' --name OTHER-NAME' : ''} --join TOKEN\`.`
  return `${whyOut(ledger, self)} This peer keeps its agents and packages, but no member talks to it, and it runs no agent of another home. ${next}`
}
