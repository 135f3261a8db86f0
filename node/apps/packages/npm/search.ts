import { z } from 'zod'
import type { SearchAnswer } from '../../../../agents/apps/packages/formats/search.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import { isoTime } from '../../../doors/api/input.ts'
import type { ApiDoor } from '../../app.ts'
import type { PackagesParts } from '../parts.ts'
import { installable } from '../warehouse/installable.ts'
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
  const {
    results: all,
    missed,
    untried,
  } = text
    ? ((await door.perform('search', input, signal)) as SearchAnswer)
    : { results: [], missed: [], untried: [] }
  const visible = all.filter(({ name, tree }) => !tree && parts.catalogue.maySee(level, name))
  const found = (await Promise.all(visible.map(result => findingOf(parts, result)))).flat()
  return {
    answer: {
      objects: found.slice(from),
      total: found.length,
      time: isoTime(parts.host.clock.now()),
    },
    notices: [
      ...missed.map(({ peer, reason }) => `${peer} was not searched: ${reason}`),
      ...(untried.length > 0
        ? ['The functions of some packages are not indexed, and were not searched.']
        : []),
    ],
  }
}

/** It shows the version that an install would take, and nothing that no install can. */
async function findingOf(
  { exchange }: PackagesParts,
  { name, score }: { name: string; score: number },
): Promise<object[]> {
  const { versions, tags } = installable(await exchange.versions(name))
  const latest = versions.find(held => held.version === tags.latest)
  if (!latest) return []
  const { version, copies } = latest
  const [{ manifest, receipt }] = copies
  const { description, keywords } = describe(manifest)
  const adders = copies.map(copy => ({ username: copy.addedBy }))
  const found = {
    ...{ name, version, keywords, publisher: adders[0], maintainers: adders },
    description: copies.length > 1 ? `(in conflict) ${description}` : description,
    date: isoTime(receipt.listing?.publishedAt ?? receipt.addedAt),
  }
  return [{ package: found, searchScore: score }]
}
