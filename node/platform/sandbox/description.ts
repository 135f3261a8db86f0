import * as z from 'zod/mini'
import { stemPattern } from '../../../agents/formats/names.ts'
import { hashOf } from '../../../crypto/hash.ts'
import { malformed } from './breach.ts'
import type { Description } from './sandbox.ts'

const surveySchema = z.object({
  className: z.string().check(z.regex(stemPattern)),
  classes: z.array(
    z.object({
      exportName: z.string(),
      version: z.optional(z.int().check(z.gte(0))),
      upgrade: z.optional(z.string()),
      isJourney: z.optional(z.literal(true)),
    }),
  ),
})

/** Checks the guest's survey of a bundle, and throws a `Breach` if it is none. */
export function descriptionOf(survey: unknown): Description {
  const { data } = surveySchema.safeParse(survey)
  if (!data) throw malformed("the class's name or version is not valid")
  const editions = data.classes
    .filter(
      ({ version, upgrade, isJourney }) => version !== 0 || upgrade !== undefined || isJourney,
    )
    .map(({ upgrade, ...edition }) => ({ ...edition, upgrade: upgrade && hashOf(upgrade) }))
  return { ok: true, className: data.className, editions }
}
