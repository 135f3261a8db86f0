import { z } from 'zod'
import { pack, unpack } from '../../../crypto/packing.ts'
import { type Signed, signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { smallSignedSchema } from '../card.ts'
import type { Deed, RawDeed } from './deed.ts'

/** Signed items about members, as yet unchecked. A hello, a briefing and gossip all carry it. */
export interface News {
  deeds: RawDeed[]
  cards: Signed[]
}

/** The signer's key and the names of the fields, generously. */
const framingBytes = 100

const sizeOf = ({ bytes, signature }: Signed): number =>
  bytes.length + signature.length + framingBytes

const upTo = (limitBytes: number): z.ZodType<Signed> =>
  signedSchema.refine(signed => sizeOf(signed) <= limitBytes, 'too large')

// News of other kinds, such as a later release's, has other fields and is ignored.
const pageSchema = z.object({
  certificates: z.array(upTo(networkLimits.certificateBytes)).default([]),
  removals: z.array(upTo(networkLimits.newsBytes)).default([]),
  cards: z.array(smallSignedSchema).default([]),
})

type Page = z.infer<typeof pageSchema>

export function readNews(bytes: Uint8Array, what = 'The news of members'): News {
  const { certificates, removals, cards } = unpack(bytes, pageSchema, what)
  const deeds = [
    ...certificates.map((signed): RawDeed => ({ kind: 'certificate', signed })),
    ...removals.map((signed): RawDeed => ({ kind: 'removal', signed })),
  ]
  return { deeds, cards }
}

/** Packs the deeds with their chains, and the cards, in pages that each fit a frame. */
export function writeNews(deeds: Deed[], cards: Signed[] = []): Uint8Array[] {
  // Removals go as early as they can, so that a reader between pages lets no former member in.
  const rank = (deed: Deed): number => (deed.kind === 'removal' ? 1 : deed.admin ? 0 : 2)
  const ordered = [...new Set(deeds.flatMap(deed => [...deed.chain, deed]))].sort(
    (a, b) => rank(a) - rank(b) || a.chain.length - b.chain.length,
  )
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
  for (const card of cards) add('cards', card)
  return pages.map(pack)
}
