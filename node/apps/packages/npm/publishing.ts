import { writeFile } from 'node:fs/promises'
import semver from 'semver'
import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import { shortageNotice } from '../catalogue/copies.ts'
import { catalogueLimits } from '../catalogue/limits.ts'
import { checkTag } from '../catalogue/tags.ts'
import type { PackagesParts } from '../parts.ts'
import { fits, integrityIn } from '../upstream/integrity.ts'
import { addTarball, identify, withScratchFile } from '../upstream/tarball-file.ts'
import { idOf } from '../warehouse/component.ts'

const distSchema = z.object({ integrity: z.string().optional(), shasum: z.string().optional() })
const publicationSchema = z.object({
  versions: z.record(z.string(), z.object({ dist: distSchema.default({}) })),
  'dist-tags': z.record(z.string(), z.string()).default({}),
  _attachments: z.record(z.string(), z.object({ data: z.string() })),
})

export function isPublication(body: unknown): boolean {
  return Object.keys(Object(Object(body)._attachments)).length > 0
}

/** The tarball is the truth: the manifest that npm sends beside it is not kept. Returns notices. */
export async function publish(
  parts: PackagesParts,
  name: string,
  body: unknown,
): Promise<string[]> {
  const { warehouse, host } = parts
  const { version, integrity, tags, tarball } = publicationIn(body)
  const id = idOf({ name, version })
  const { spread } = await withScratchFile(host.scratch, async file => {
    await writeFile(file, tarball, 'base64')
    if (integrity && !(await fits(file, integrity)))
      throw new AreError('invalid', `The tarball of ${id} fails its own hash. Publish it again.`)
    await identify(file, { name, version })
    return addTarball(warehouse, file, { tags })
  })
  if (host.members.self.level === 'guest')
    return [`${host.members.self.name} is a guest, so ${id} is offered at this peer alone.`]
  const notice = spread && shortageNotice(`${id} is`, spread)
  return notice ? [notice] : []
}

function publicationIn(body: unknown): {
  version: string
  integrity: string | undefined
  tags: string[]
  /** In base64. */
  tarball: string
} {
  const publication = publicationSchema.safeParse(body).data
  const [release, ...others] = Object.entries(publication?.versions ?? {})
  const version = release && semver.clean(release[0], { loose: true })
  const attachments = Object.entries(publication?._attachments ?? {})
  const tarball = attachments.find(([file]) => file.endsWith('.tgz'))?.[1].data
  if (!version || !tarball || others.length > 0) {
    throw new AreError('invalid', 'The registry takes one new version with its tarball.')
  }
  const tags = Object.keys(publication?.['dist-tags'] ?? {})
  for (const tag of tags) checkTag(tag)
  if (tags.length > catalogueLimits.tagsPerName)
    throw new AreError('invalid', `A package has ${catalogueLimits.tagsPerName} tags at most.`)
  return { version, integrity: integrityIn(release[1].dist), tags, tarball }
}
