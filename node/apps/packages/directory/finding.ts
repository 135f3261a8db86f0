// The shape of what other people's machines report.
import semver from 'semver'
import { z } from 'zod'
import type { Found } from '../../../../agents/apps/packages/formats/search.ts'

const label = z.string().max(256)
const version = label.refine(text => semver.valid(text) !== null)

export const packageFields = {
  name: label,
  version,
  description: z.string().max(1000),
  filesHash: label,
  addedBy: label,
  addedAt: z.number(),
  searchOnly: z.literal(true).optional(),
}

const exportSchema = z.object({
  export: z.string(),
  method: z.string().exactOptional(),
  signature: z.string().exactOptional(),
  summary: z.string().exactOptional(),
  importLine: z.string(),
  file: z.string(),
  line: z.int(),
})

const matchSchema = z.object({
  ...packageFields,
  score: z.number(),
  export: z.string().exactOptional(),
  importLine: z.string().exactOptional(),
  call: z.string().exactOptional(),
  method: z.string().exactOptional(),
  doubt: z.int().nonnegative().exactOptional(),
  lines: z.array(z.object({ file: z.string(), line: z.int(), text: z.string() })).exactOptional(),
  lineCount: z.int().exactOptional(),
  exports: z.array(exportSchema).exactOptional(),
  tree: z.string().exactOptional(),
  file: z.string().exactOptional(),
  line: z.int().exactOptional(),
})

export const foundSchema: z.ZodType<Found> = z.object({
  matches: z.array(matchSchema),
  work: z
    .object({
      stage: z.enum(['index', 'where', 'grep', 'trial']),
      tried: z.int().nonnegative(),
      untried: z.array(z.object({ name: label, version: label, reason: z.string() })),
    })
    .optional(),
})
