import { z } from 'zod'
import { MiB } from '../../limits.ts'
import { abilityLimits } from './limits.ts'
import { isEncoding } from './text-format.ts'

export const textSchema = z.strictObject({
  encoding: z
    .string()
    .max(40)
    .refine(isEncoding, "expected a label that TextDecoder knows, such as 'latin1' or 'utf-16le'")
    .optional(),
  fatal: z.boolean().optional(),
})

export const dataSchema = z
  .union([z.string(), z.instanceof(Uint8Array)], { error: 'expected a string or a Uint8Array' })
  .refine(
    data => Buffer.byteLength(data) <= abilityLimits.dataBytes,
    `it may take at most ${abilityLimits.dataBytes / MiB} MiB`,
  )
