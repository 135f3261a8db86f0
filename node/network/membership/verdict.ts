// Who belongs is a function of the set of statements alone, so peers agree whatever order news came in.
import type { PublicKey } from '../../../crypto/keys.ts'
import type { CertificateStatement, RemovalStatement, Statement } from './statement.ts'

export interface Exclusion {
  /** `void`: its certificate came from an admin that was removed. `displaced`: it lost its name. */
  cause: RemovalStatement['cause'] | 'void' | 'displaced'
  /** The statement that shows it. */
  proof: Statement
  /** It rests on one of several removals that would each undo another. */
  disputed: boolean
}

export interface MemberStatus {
  /** The newest that holds, or else the newest of all. */
  certificate: CertificateStatement
  /** The certificate that makes it an admin, if one holds. */
  adminCertificate: CertificateStatement | undefined
  /** Undefined for a present member. */
  exclusion: Exclusion | undefined
}

export interface Verdict {
  /** The statements that hold beyond dispute. */
  firm: ReadonlySet<Statement>
  statuses: ReadonlyMap<PublicKey, MemberStatus>
}

const byId = (a: Statement, b: Statement): number => (a.id < b.id ? -1 : 1)
const byAge = (a: CertificateStatement, b: CertificateStatement): number =>
  a.issuedAt - b.issuedAt || byId(a, b)

/**
 * A statement holds unless a removal that holds has cut it, or a link of its chain, off. That is
 * circular when admins remove each other, so the answer is narrowed from both sides. What stays
 * between them is disputed, and errs towards keeping out: such a removal counts, and such a
 * certificate does not.
 */
export function judge(statements: Statement[]): Verdict {
  let firm = new Set<Statement>()
  for (;;) {
    const possible = surviving(statements, firm)
    const next = surviving(statements, possible)
    if (next.size === firm.size) return { firm, statuses: statusesOf(statements, firm, possible) }
    firm = next
  }
}

function surviving(statements: Statement[], inForce: Set<Statement>): Set<Statement> {
  const removals = removalsByPeer([...inForce])
  return new Set(statements.filter(statement => !cutterOf(statement, removals)))
}

function cutterOf(
  statement: Statement,
  removals: Map<PublicKey, RemovalStatement[]>,
): RemovalStatement | undefined {
  for (const { id, signed } of [...statement.chain, statement]) {
    const cutter = removals.get(signed.signer)?.find(({ kept }) => !kept.has(id))
    if (cutter) return cutter
  }
  return undefined
}

function statusesOf(
  statements: Statement[],
  firm: Set<Statement>,
  possible: Set<Statement>,
): Map<PublicKey, MemberStatus> {
  const firmFirst = (a: Statement, b: Statement): number =>
    Number(firm.has(b)) - Number(firm.has(a)) || byId(a, b)
  const removals = removalsByPeer([...possible].sort(firmFirst))
  const certificates = statements.filter(statement => statement.kind === 'certificate').sort(byAge)
  const holders = holdersOfNames(certificates.filter(statement => firm.has(statement)))

  const exclusionOf = (certificate: CertificateStatement): Exclusion | undefined => {
    const because = (cause: Exclusion['cause'], proof: Statement): Exclusion => ({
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

  const statuses = new Map<PublicKey, MemberStatus>()
  for (const [peer, all] of byPeer(certificates)) {
    const good = all.filter(statement => firm.has(statement))
    const certificate = (good.at(-1) ?? all.at(-1)) as CertificateStatement
    const [adminCertificate] = good
      .filter(statement => statement.admin)
      .sort((a, b) => a.chain.length - b.chain.length)
    statuses.set(peer, { certificate, adminCertificate, exclusion: exclusionOf(certificate) })
  }
  return statuses
}

/** The latest generation has the name, and within one the oldest certificate, even after it goes. */
function holdersOfNames(oldestFirst: CertificateStatement[]): Map<string, CertificateStatement> {
  const holders = new Map<string, CertificateStatement>()
  for (const statement of oldestFirst) {
    const name = statement.name.toLowerCase()
    if (statement.generation > (holders.get(name)?.generation ?? -1)) holders.set(name, statement)
  }
  return holders
}

function removalsByPeer(statements: Statement[]): Map<PublicKey, RemovalStatement[]> {
  return byPeer(statements.filter(statement => statement.kind === 'removal'))
}

function byPeer<T extends Statement>(statements: T[]): Map<PublicKey, T[]> {
  const groups = new Map<PublicKey, T[]>()
  for (const statement of statements) {
    const group = groups.get(statement.peer)
    if (group) group.push(statement)
    else groups.set(statement.peer, [statement])
  }
  return groups
}
