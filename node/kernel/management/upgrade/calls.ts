import { z } from 'zod'
import { hashSchema } from '../../../../crypto/hash.ts'
import { bytesSchema, countSchema } from '../../../../crypto/packing.ts'
import { signedSchema } from '../../../../crypto/signed.ts'
import { positionSchema } from '../../../../migration/position.ts'
import { upgradeLimits } from '../../../limits.ts'
import { defineCall } from '../../base/calls.ts'
import { agentNameSchema } from '../../persistence/resident.ts'

const resultSchema = z.object({
  version: countSchema,
  fromVersion: countSchema,
  /** `migrated`: `static upgrade` ran. `replaced`: only the code is new. `unchanged`: nothing is. */
  outcome: z.enum(['migrated', 'replaced', 'unchanged']),
})

const newCodeSchema = z.object({
  code: bytesSchema,
  sourceMap: bytesSchema.optional(),
  /** Without these the agent keeps the ones that it has. */
  resources: z.array(z.object({ path: z.string().max(1024), bytes: bytesSchema })).optional(),
})

export type UpgradeResult = z.infer<typeof resultSchema>
export type NewCode = z.infer<typeof newCodeSchema>

/** From the home to the host. It is repeated, with the chunks that the host lacks, until it is done. */
export const upgradeHere = defineCall({
  name: 'upgrade',
  request: z.object({
    name: agentNameSchema,
    launch: signedSchema,
    bundle: signedSchema,
    keepsResources: z.boolean(),
    chunks: z.array(bytesSchema).max(upgradeLimits.chunksPerCall),
  }),
  /** With only a position, the agent is not there. */
  answer: z.object({
    position: positionSchema.optional(),
    lacking: z.array(hashSchema).max(upgradeLimits.chunksPerCall).optional(),
    result: resultSchema.optional(),
    /** Why it is worth trying later. As an error of the call, this would pass for silence. */
    notNow: z.string().max(1024).optional(),
  }),
})

/** From another of the owner's peers to the home, which alone can sign. */
export const upgradeFromHome = defineCall({
  name: 'upgrade-from-home',
  request: z.object({
    name: agentNameSchema,
    content: newCodeSchema,
    mandate: signedSchema.optional(),
  }),
  answer: resultSchema,
})

export type UpgradeOrder = z.infer<typeof upgradeHere.request>
export type UpgradeAnswer = z.infer<typeof upgradeHere.answer>
