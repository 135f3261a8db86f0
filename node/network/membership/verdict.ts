// Who belongs is a function of the set of deeds alone, so peers agree whatever order news came in.
import type { PublicKey } from '../../../crypto/keys.ts'
import type { CertificateDeed, Deed, RemovalDeed } from './deed.ts'

export interface Exclusion {
  /** `void`: its certificate came from an admin that was removed. `displaced`: it lost its name. */
  cause: RemovalDeed['cause'] | 'void' | 'displaced'
  /** The deed that shows it. */
  proof: Deed
  /** It rests on one of several removals that would each undo another. */
  disputed: boolean
}

export interface Standing {
  /** The newest that holds, or else the newest of all. */
  certificate: CertificateDeed
  /** The certificate that makes it an admin, if one holds. */
  office: CertificateDeed | undefined
  /** Undefined for a present member. */
  exclusion: Exclusion | undefined
}

export interface Verdict {
  /** The deeds that hold beyond dispute. */
  firm: ReadonlySet<Deed>
  standings: ReadonlyMap<PublicKey, Standing>
}

const byId = (a: Deed, b: Deed): number => (a.id < b.id ? -1 : 1)
const byAge = (a: CertificateDeed, b: CertificateDeed): number =>
  a.issuedAt - b.issuedAt || byId(a, b)

/**
 * A deed holds unless a removal that holds has cut it, or a link of its chain, off. That is
 * circular when admins remove each other, so the answer is narrowed from both sides. What stays
 * between them is disputed, and errs towards keeping out: such a removal counts, and such a
 * certificate does not.
 */
export function judge(deeds: Deed[]): Verdict {
  let firm = new Set<Deed>()
  for (;;) {
    const possible = surviving(deeds, firm)
    const next = surviving(deeds, possible)
    if (next.size === firm.size) return { firm, standings: standingsOf(deeds, firm, possible) }
    firm = next
  }
}

function surviving(deeds: Deed[], inForce: Set<Deed>): Set<Deed> {
  const removals = removalsByPeer([...inForce])
  return new Set(deeds.filter(deed => !cutterOf(deed, removals)))
}

function cutterOf(deed: Deed, removals: Map<PublicKey, RemovalDeed[]>): RemovalDeed | undefined {
  for (const { id, signed } of [...deed.chain, deed]) {
    const cutter = removals.get(signed.signer)?.find(({ kept }) => !kept.has(id))
    if (cutter) return cutter
  }
  return undefined
}

function standingsOf(
  deeds: Deed[],
  firm: Set<Deed>,
  possible: Set<Deed>,
): Map<PublicKey, Standing> {
  const firmFirst = (a: Deed, b: Deed): number =>
    Number(firm.has(b)) - Number(firm.has(a)) || byId(a, b)
  const removals = removalsByPeer([...possible].sort(firmFirst))
  const certificates = deeds.filter(deed => deed.kind === 'certificate').sort(byAge)
  const holders = holdersOfNames(certificates.filter(deed => firm.has(deed)))

  const exclusionOf = (certificate: CertificateDeed): Exclusion | undefined => {
    const because = (cause: Exclusion['cause'], proof: Deed): Exclusion => ({
      cause,
      proof,
      disputed: !firm.has(proof),
    })
    const [removal] = removals.get(certificate.peer) ?? []
    if (removal) return because(removal.cause, removal)
    const cutter = cutterOf(certificate, removals)
    if (cutter) return because('void', cutter)
    const holder = holders.get(certificate.name.toLowerCase()) ?? certificate
    return holder.peer === certificate.peer ? undefined : because('displaced', holder)
  }

  const standings = new Map<PublicKey, Standing>()
  for (const [peer, all] of byPeer(certificates)) {
    const good = all.filter(deed => firm.has(deed))
    const certificate = (good.at(-1) ?? all.at(-1)) as CertificateDeed
    const [office] = good.filter(deed => deed.admin).sort((a, b) => a.chain.length - b.chain.length)
    standings.set(peer, { certificate, office, exclusion: exclusionOf(certificate) })
  }
  return standings
}

/** The latest generation has the name, and within one the oldest certificate, even after it goes. */
function holdersOfNames(oldestFirst: CertificateDeed[]): Map<string, CertificateDeed> {
  const holders = new Map<string, CertificateDeed>()
  for (const deed of oldestFirst) {
    const name = deed.name.toLowerCase()
    if (deed.generation > (holders.get(name)?.generation ?? -1)) holders.set(name, deed)
  }
  return holders
}

function removalsByPeer(deeds: Deed[]): Map<PublicKey, RemovalDeed[]> {
  return byPeer(deeds.filter(deed => deed.kind === 'removal'))
}

function byPeer<T extends Deed>(deeds: T[]): Map<PublicKey, T[]> {
  const groups = new Map<PublicKey, T[]>()
  for (const deed of deeds) {
    const group = groups.get(deed.peer)
    if (group) group.push(deed)
    else groups.set(deed.peer, [deed])
  }
  return groups
}
