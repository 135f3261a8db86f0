// What another registry says of a name.
import { z } from 'zod'
import { warehouseLimits } from '../warehouse/limits.ts'
import type { Publication } from '../warehouse/listing.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { integrityIn } from './integrity.ts'

const optionalText = z.string().optional().catch(undefined)
const releaseSchema = z.looseObject({
  dist: z
    .looseObject({ tarball: optionalText, integrity: optionalText, shasum: optionalText })
    .catch({}),
  deprecated: optionalText,
  // Old versions each carry a whole README, which no client reads.
  readme: z.undefined().optional().catch(undefined),
})
const packumentSchema = z
  .object({
    name: optionalText,
    // An unpublished package has no versions.
    versions: z.record(z.string(), releaseSchema.optional().catch(undefined)).optional(),
    'dist-tags': z.record(z.string(), z.string()).catch({}),
    time: z.record(z.string(), z.unknown()).catch({}),
    readme: optionalText,
  })
  .refine(({ name, versions }) => name || versions)
  .transform(({ versions = {}, ...rest }) => ({ ...rest, versions }))

export type RemotePackument = z.infer<typeof packumentSchema>

/** Returns undefined for a text that is no packument. */
export function parsePackument(text: string): RemotePackument | undefined {
  try {
    return packumentSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

export function integrityListed(
  packument: RemotePackument | undefined,
  version: string,
): string | undefined {
  const dist = packument?.versions[version]?.dist
  return dist && integrityIn(dist)
}

export function publicationIn(packument: RemotePackument, version: string): Publication {
  const publishedAt = Date.parse(String(packument.time[version]))
  const deprecated = packument.versions[version]?.deprecated
  return { ...(publishedAt >= 0 && { publishedAt }), ...deprecationOf(deprecated) }
}

export function deprecationOf(message: string | undefined): Pick<Publication, 'deprecated'> {
  return message ? { deprecated: oneLine(message, warehouseLimits.descriptionChars) } : {}
}
