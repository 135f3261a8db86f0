// What members sign about the team's packages.
import semver from 'semver'
import { z } from 'zod'
import { hashOf } from '../../../../crypto/hash.ts'
import type { PublicKey, Signer } from '../../../../crypto/keys.ts'
import { countSchema } from '../../../../crypto/packing.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { type Signed, SignedKind, signedSchema } from '../../../../crypto/signed.ts'
import { compareText, idOf } from '../warehouse/component.ts'
import { checkManifest, openReceipt } from '../warehouse/receipt.ts'
import { catalogueLimits } from './limits.ts'
import { isTag } from './tags.ts'

const version = z.string().refine(text => semver.valid(text) === text)
const tag = z.string().refine(isTag)

/** By package or scope, the peers that may add it. */
export const reservedSchema = z.array(z.tuple([z.string().max(214), z.array(z.string().max(256))]))

const statementSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('claimed') }),
  /** The name is a public one after all, and so are these versions of it. */
  z.object({ kind: z.literal('released'), versions: z.array(version), byAdmin: z.boolean() }),
  /** A home of an earlier release holds it, and cannot tell whose it is. */
  z.object({ kind: z.literal('undecided') }),
  z.object({
    kind: z.literal('published'),
    version,
    receipt: signedSchema,
    manifest: z.string(),
    /** In the same fact, so that no crash leaves a version without its tag. */
    tags: z.array(tag).max(catalogueLimits.tagsPerName),
    /** Most members were connected when it was published. */
    hasMajority: z.boolean(),
    /** It takes the place of its signer's own files under that version. */
    replaces: z.boolean(),
  }),
  z.object({ kind: z.literal('tagged'), tag, version: version.optional() }),
  /** An empty message takes it back. */
  z.object({
    kind: z.literal('deprecated'),
    version,
    message: z.string().max(catalogueLimits.deprecationChars),
  }),
  z.object({ kind: z.literal('withdrawn'), version, byAdmin: z.boolean() }),
  /** All the reservations of its signer, filed under `reservationsName`. */
  z.object({ kind: z.literal('reserved'), reserved: reservedSchema }),
])

export type Statement = z.infer<typeof statementSchema>

/** No package can have it. */
export const reservationsName = '@'

const contentSchema = z.object({
  name: z.string().max(214),
  /** A hybrid logical clock: past every fact of that name that the signer knew, and near the time. */
  clock: countSchema,
  statement: statementSchema,
})

type Content = z.infer<typeof contentSchema>

export type Fact = Statement & {
  name: string
  clock: number
  id: string
  signer: PublicKey
  signed: Signed
}

export type FactOf<Kind extends Fact['kind']> = Extract<Fact, { kind: Kind }>

const facts = new SignedKind('catalogue fact', contentSchema)

export function signFact(signer: Signer, content: Content): Fact {
  return readFact(facts.sign(signer, content))
}

/** Throws if it is false in itself. Whether its signer had the right is the caller's question. */
export function openFact(signed: Signed): Fact {
  facts.open(signed)
  const fact = readFact(signed)
  if (fact.kind === 'published') {
    const receipt = openReceipt(fact.receipt)
    checkManifest(receipt, fact.manifest)
    if (idOf(receipt) !== idOf(fact) || (fact.replaces && receipt.adder !== fact.signer))
      throw new Rejection(`The receipt does not fit the publication of ${idOf(fact)}.`)
  }
  return fact
}

/** For one that has been opened before. */
export function readFact(signed: Signed): Fact {
  const { name, clock, statement } = facts.read(signed)
  const id = hashOf(signed.signer + hashOf(signed.bytes)).slice(0, 32)
  return { ...statement, name, clock, id, signer: signed.signer, signed }
}

/** Of a name's facts with one slot only the latest is kept, so any order of arrival keeps the same. */
export function slotOf(fact: Fact): string {
  switch (fact.kind) {
    case 'claimed':
    case 'released':
      return 'decision'
    case 'undecided':
      return 'undecided'
    case 'published':
      return `published ${fact.version} ${fact.replaces ? fact.signer : fact.id}`
    case 'tagged':
      return `tagged ${fact.tag}`
    case 'deprecated':
      return `deprecated ${fact.version}`
    case 'withdrawn':
      return `withdrawn ${fact.version} ${fact.signer} ${fact.byAdmin}`
    case 'reserved':
      return `reserved ${fact.signer}`
  }
}

/** A total order, the same at every peer. */
export function earliestFirst(a: Fact, b: Fact): number {
  return a.clock - b.clock || compareText(a.id, b.id)
}
