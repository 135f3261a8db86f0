import { z } from 'zod'
import type { SearchAnswer } from '../../../../agents/apps/packages/formats/search.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import { isoTime } from '../../../doors/api/input.ts'
import type { ApiDoor } from '../../app.ts'
import type { PackagesParts } from '../parts.ts'
import { describe } from '../warehouse/manifest.ts'
import { registryLimits } from './limits.ts'

const querySchema = z.object({
  text: z.string().trim().default(''),
  size: z.coerce.number().int().min(1).catch(20),
  from: z.coerce.number().int().min(0).catch(0),
})

export interface Findings {
  answer: { objects: object[]; total: number; time: string }
  notices: string[]
}

/** The search of `are search`, in the form that npm reads. */
export async function searchFor(
  parts: PackagesParts,
  door: ApiDoor,
  query: Record<string, string>,
  level: Level,
  signal: AbortSignal,
): Promise<Findings> {
  const { text, size, from } = querySchema.parse(query)
  const input = { words: text, limit: from + size, timeoutMs: registryLimits.searchMs }
  const { results: all, missed } = text
    ? ((await door.perform('search', input, signal)) as SearchAnswer)
    : { results: [], missed: [] }
  const results = all.filter(({ name, tree }) => !tree && parts.catalogue.maySee(level, name))
  const objects = await Promise.all(
    results.slice(from).map(async ({ name, version, description, score }) => {
      const { versions } = await parts.exchange.versions(name)
      const copies = versions.find(held => held.version === version)?.copies ?? []
      const adders = copies.map(copy => ({ username: copy.addedBy }))
      const [first] = copies
      return {
        package: {
          name,
          version,
          description: copies.length > 1 ? `(in conflict) ${description}` : description,
          keywords: first ? describe(first.manifest).keywords : [],
          date: first && isoTime(first.addedAt),
          publisher: adders[0],
          maintainers: adders,
        },
        searchScore: score,
      }
    }),
  )
  return {
    answer: { objects, total: results.length, time: isoTime(parts.host.clock.now()) },
    notices: missed.map(({ peer, reason }) => `${peer} was not searched: ${reason}`),
  }
}
