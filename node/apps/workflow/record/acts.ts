// An instance is the acts that its people have signed. This is their form on disk and on the wire.

import { z } from 'zod'
import { noteKinds } from '../../../../agents/apps/workflow/formats/views.ts'
import { agentNamePattern } from '../../../../agents/formats/names.ts'
import { type Hash, hashOf, hashSchema } from '../../../../crypto/hash.ts'
import { type PublicKey, publicKeySchema as person } from '../../../../crypto/keys.ts'
import { countSchema } from '../../../../crypto/packing.ts'
import { type Signed, SignedKind } from '../../../../crypto/signed.ts'
import { safeFileName } from '../files/file-name.ts'
import { workflowLimits as limits } from '../limits.ts'
import { definitionSchema, nameSchema as name, timeSchema } from './definition.ts'

const text = z.string().max(limits.textChars)
const people = z.array(person).max(limits.people)
/** The serial of the person's own notice, if that is why the stand-in is named. */
const notice = countSchema.optional()

export const fileSchema = z.object({
  deliverable: name,
  name: z.string().refine(given => given === safeFileName(given), 'is not a safe file name'),
  sizeBytes: countSchema.max(limits.fileBytes),
  hash: hashSchema,
})
export type FileRef = z.infer<typeof fileSchema>

const deedSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('start'),
    /** Tells apart two starts that are otherwise alike. */
    nonce: z.string().max(64),
    title: z.string().max(limits.nameChars),
    definition: definitionSchema,
    cast: z.array(z.object({ role: name, people })),
    standIns: z.array(z.object({ for: person, by: person, notice })),
    files: z.array(fileSchema),
    priority: z.int().min(1).max(5).optional(),
    dueAt: timeSchema.optional(),
  }),
  z.object({
    kind: z.literal('answer'),
    verdict: z.enum(['done', 'approve', 'reject']),
    task: name,
    round: countSchema,
    /** The signer, or the one whom the signer stands in for. */
    for: person,
    saw: z.array(z.object({ deliverable: name, hash: hashSchema })),
    files: z.array(fileSchema),
    comment: text.optional(),
    to: name.optional(),
  }),
  z.object({
    kind: z.literal('receipt'),
    items: z.array(z.object({ task: name, round: countSchema })),
  }),
  z.object({ kind: z.literal('assign'), role: name, people }),
  z.object({ kind: z.literal('stand-in'), for: person, by: person.optional(), notice }),
  z.object({ kind: z.literal('appoint'), role: name, actor: z.string().regex(agentNamePattern) }),
  z.object({
    kind: z.literal('note'),
    noteKind: z.enum(noteKinds),
    task: name,
    on: hashSchema.optional(),
    stance: z.enum(['for', 'against']).optional(),
    text,
  }),
  z.object({ kind: z.literal('cancel'), reason: text.optional() }),
  /** The starter has seen the acts so far, and waits for nobody else: they are final. */
  z.object({ kind: z.literal('witness') }),
])

export type Deed = z.infer<typeof deedSchema>
export type DeedOf<Kind extends Deed['kind']> = Extract<Deed, { kind: Kind }>

const bodySchema = z.object({
  /** The id of the start. The start itself has none. */
  instance: hashSchema.optional(),
  /** The latest acts that the signer had. */
  after: z.array(hashSchema),
  /** By the signer's clock. It is shown, and decides no order. */
  at: timeSchema,
  deed: deedSchema,
  /** Acts of 0.2.0 have none, and are read as it read them, so that no outcome changes. */
  rules: z.literal(2).optional(),
})

type Body = z.infer<typeof bodySchema>

export const signedAct = new SignedKind('workflow act', bodySchema)

export type Act<Kind extends Deed['kind'] = Deed['kind']> = Omit<Body, 'deed'> & {
  id: Hash
  by: PublicKey
  deed: Deed & { kind: Kind }
  signed: Signed
}

/** Does not check the signature. */
export function actOf(signed: Signed): Act {
  const id = hashOf(Buffer.concat([Buffer.from(signed.signer), signed.bytes]))
  return { ...signedAct.read(signed), id, by: signed.signer, signed }
}

export function isAct<Kind extends Deed['kind']>(act: Act, kind: Kind): act is Act<Kind> {
  return act.deed.kind === kind
}

/** Short enough to type, and never digits alone. */
export function shortId(letter: 'p' | 'w' | 't' | 'n', hash: Hash): string {
  return letter + hash.slice(0, 12)
}

export const instanceSchema = z.string().regex(/^p[0-9a-f]{12}$/)

export function filesOf({ deed }: Act): FileRef[] {
  return 'files' in deed ? deed.files : []
}
