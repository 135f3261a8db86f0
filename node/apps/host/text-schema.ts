import { z } from 'zod'
import { isEncoding } from './text-format.ts'

export const textSchema = z.strictObject({
  encoding: z
    .string()
    .max(40)
    .refine(isEncoding, "expected a label that TextDecoder knows, such as 'latin1' or 'utf-16le'")
    .optional(),
  fatal: z.boolean().optional(),
})
