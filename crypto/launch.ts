import { z } from 'zod'
import { type Hash, hashOf, hashSchema } from './hash.ts'
import { publicKeySchema } from './keys.ts'
import { countSchema } from './packing.ts'
import { SignedKind } from './signed.ts'

const editionSchema = z.object({
  exportName: z.string(),
  /** Its `static version`. Absent if that is not a whole number. */
  version: countSchema.optional(),
  /** The hash of the source of its `static upgrade`. */
  upgrade: hashSchema.optional(),
  /** It is a function, and no class. */
  isJourney: z.literal(true).optional(),
})

const launchSchema = z.object({
  /** The version of the agent API that the code was written for. */
  api: z.int().positive(),
  bundle: hashSchema,
  exportName: z.string(),
  /** Salted, since every host of a child or a step sees this. */
  argsHash: hashSchema.optional(),
  /** In its place, in a launch that a release up to 0.2.0 stored. */
  args: z.string().optional(),
  name: z.string(),

  /** The process ID. It tells apart agents that bore one name at different times. */
  born: countSchema,
  /** A renewal is the same launch, signed later with other limits. */
  signedAt: countSchema,
  expiresAt: countSchema.optional(),
  /** How far off `expiresAt` was when it was set. Releases up to 0.2.0 left this out. */
  lifetime: z.object({ ms: countSchema, isDefault: z.boolean() }).optional(),
  /** A child starts with the hops that its ancestors had made. */
  maxHops: countSchema.optional(),
  /** What `this.seal` encrypts to. */
  sealingKey: publicKeySchema.optional(),
  /** One of a peer's own built-in agents. Its children may travel. */
  stationary: z.boolean(),
  /** The bundle's classes that have a version or an `upgrade`. The first release left this out. */
  editions: z.array(editionSchema).optional(),
  /** A schedule's run, which must not idle: it would hold up the next. */
  scheduled: z.literal(true).optional(),
  /** No grant holds for it or its children, and no level above `member`, whoever its owner is. */
  ungranted: z.literal(true).optional(),
  /** Set if this is new code for one agent, and for the children that it spawns from then on. */
  upgrade: z.object({ agent: z.string(), revision: countSchema }).optional(),
})

/** What an owner signs for one agent and its children. */
export type Launch = z.infer<typeof launchSchema>

export type Edition = z.infer<typeof editionSchema>

export const signedLaunch = new SignedKind('launch', launchSchema)

/** Rises with each upgrade, whatever the author calls the version. A renewal leaves it alone. */
export function revisionOf({ upgrade }: Launch): number {
  return upgrade?.revision ?? 0
}

/** What a start event holds. */
export interface LaunchArgs {
  args: string
  salt?: string | undefined
}

export function hashOfArgs({ args, salt = '' }: LaunchArgs): Hash {
  return hashOf(`${salt}\0${args}`)
}

export function areSigned(launch: Launch, given: LaunchArgs): boolean {
  return launch.argsHash === undefined
    ? given.args === launch.args
    : launch.argsHash === hashOfArgs(given)
}

export function editionOf(editions: Edition[] | undefined, exportName: string): Edition {
  return editions?.find(edition => edition.exportName === exportName) ?? { exportName }
}
