import { z } from 'zod'
import { pack, unpack } from '../../../crypto/packing.ts'
import { type Signed, signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { smallSignedSchema } from './peer-record.ts'
import type { RawStatement, Statement } from './statement.ts'

/** Signed items about members, as yet unchecked. A hello, a snapshot and gossip all carry it. */
export interface News {
  statements: RawStatement[]
  peerRecords: Signed[]
}

/** The signer's key and the names of the fields, generously. */
const framingBytes = 100

const sizeOf = ({ bytes, signature }: Signed): number =>
  bytes.length + signature.length + framingBytes

const upTo = (limitBytes: number): z.ZodType<Signed> =>
  signedSchema.refine(signed => sizeOf(signed) <= limitBytes, 'too large')

// A hello holds such a page, and every release must read a hello to refuse it by name. So these
// fields keep their names: `cards` are peer records.
const pageSchema = z.object({
  certificates: z.array(upTo(networkLimits.certificateBytes)).default([]),
  removals: z.array(upTo(networkLimits.newsBytes)).default([]),
  cards: z.array(smallSignedSchema).default([]),
})

type Page = z.infer<typeof pageSchema>

export function readNews(bytes: Uint8Array, what = 'The news of members'): News {
  const { certificates, removals, cards: peerRecords } = unpack(bytes, pageSchema, what)
  const statements = [
    ...certificates.map((signed): RawStatement => ({ kind: 'certificate', signed })),
    ...removals.map((signed): RawStatement => ({ kind: 'removal', signed })),
  ]
  return { statements, peerRecords }
}

/** Packs the statements with their chains, and the peer records, in pages that each fit a frame. */
export function writeNews(statements: Statement[], peerRecords: Signed[] = []): Uint8Array[] {
  // Removals go as early as they can, so that a reader between pages lets no former member in.
  const rank = (statement: Statement): number =>
    statement.kind === 'removal' ? 1 : statement.admin ? 0 : 2
  const ordered = [
    ...new Set(statements.flatMap(statement => [...statement.chain, statement])),
  ].sort((a, b) => rank(a) - rank(b) || a.chain.length - b.chain.length)
  const pages: Page[] = []
  let roomBytes = 0
  const add = (field: keyof Page, signed: Signed): void => {
    if (sizeOf(signed) > roomBytes) {
      pages.push({ certificates: [], removals: [], cards: [] })
      roomBytes = networkLimits.newsBytes
    }
    roomBytes -= sizeOf(signed)
    pages.at(-1)?.[field].push(signed)
  }
  for (const { kind, signed } of ordered) add(`${kind}s`, signed)
  for (const peerRecord of peerRecords) add('cards', peerRecord)
  return pages.map(pack)
}
