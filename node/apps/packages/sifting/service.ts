import { z } from 'zod'
import { searchLimits } from '../../../../agents/apps/packages/formats/search.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { Log } from '../../../platform/log.ts'
import type { SearchableFor } from '../searchable.ts'
import { Grep } from './grep.ts'
import { siftingLimits } from './limits.ts'
import { Predicates } from './predicate.ts'
import { sliceRequestSchema, Walk } from './slice.ts'

const questionText = z.string().min(1).max(searchLimits.questionChars)
const patternSchema = z
  .object({ source: questionText, flags: z.enum(['', 'i', 'u', 'iu']) })
  .refine(({ source, flags }) => compiles(source, flags), 'is not a regular expression')

/** The questions that no index answers, put to each package in turn. */
export function openSifting(
  searchableFor: SearchableFor,
  log: Log,
): { service: HostService; close(): Promise<unknown> } {
  const grep = new Grep()
  const predicates = new Predicates(log)
  const terms = { kind: 'job', level: 'guest', price: siftingLimits.slicePrice } as const
  const service = {
    grep: defineMethod({
      ...terms,
      args: z.tuple([sliceRequestSchema.extend({ pattern: patternSchema })]),
      run: ([request], { level }, signal) =>
        grep.run(request.pattern, new Walk(searchableFor(level), request), signal),
    }),
    where: defineMethod({
      ...terms,
      args: z.tuple([sliceRequestSchema.extend({ predicate: questionText })]),
      run: ([request], { level }, signal) =>
        predicates.run(request.predicate, new Walk(searchableFor(level), request), signal),
    }),
  }
  return { service, close: () => Promise.all([grep.close(), predicates.close()]) }
}

function compiles(source: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(source, flags))
  } catch {
    return false
  }
}
