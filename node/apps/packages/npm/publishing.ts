import { writeFile } from 'node:fs/promises'
import semver from 'semver'
import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { fits, integrityIn } from '../upstream/integrity.ts'
import { addTarball, identify, withScratchFile } from '../upstream/tarball-file.ts'
import { idOf } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { notFound } from '../warehouse/network-view.ts'
import { tagSchema } from '../warehouse/tags.ts'

const distSchema = z.object({ integrity: z.string().optional(), shasum: z.string().optional() })
const publicationSchema = z.object({
  versions: z.record(z.string(), z.object({ dist: distSchema.default({}) })),
  'dist-tags': z.record(z.string(), z.string()).default({}),
  _attachments: z.record(z.string(), z.object({ data: z.string() })),
})

/** The tarball is the truth: the manifest that npm sends beside it is not kept. */
export async function publish(parts: PackagesParts, name: string, body: unknown): Promise<void> {
  const { warehouse, exchange, host } = parts
  checkReservation(parts, name)
  const { version, integrity, tags, tarball } = publicationIn(body)
  const id = idOf({ name, version })
  const view = await exchange.versions(name)
  await withScratchFile(host.scratch, async file => {
    await writeFile(file, tarball, 'base64')
    if (integrity && !(await fits(file, integrity)))
      throw new AreError('invalid', `The tarball of ${id} fails its own hash. Publish it again.`)
    const filesHash = await identify(file, { name, version })
    const held = view.versions.find(it => it.version === version)
    const rival = held?.copies.find(copy => copy.filesHash !== filesHash)
    if (rival) {
      const message = `${id} was added by ${rival.addedBy} with different files. Give this one a new version.`
      throw new AreError('conflict', message)
    }
    await addTarball(warehouse, file, { sideRelease: !tags.includes('latest') })
  })
  for (const tag of tags) warehouse.setTag(name, tag, version)
}

export async function setTag(
  parts: PackagesParts,
  name: string,
  tag: string,
  body: unknown,
): Promise<void> {
  checkReservation(parts, name)
  const version = typeof body === 'string' && semver.clean(body, { loose: true })
  if (!version) throw new AreError('invalid', 'A tag names one version, such as 1.2.3.')
  const view = await parts.exchange.versions(name)
  if (!view.versions.some(held => held.version === version)) throw notFound(view, version)
  parts.warehouse.setTag(name, tag, version)
}

export async function removeTag(parts: PackagesParts, name: string, tag: string): Promise<void> {
  checkReservation(parts, name)
  if (tag === 'latest')
    throw new AreError('invalid', 'A package keeps its latest tag. Move it to another version.')
  const view = await parts.exchange.versions(name)
  if (!Object.hasOwn(view.tags, tag)) {
    const message = `No peer has set the tag ${oneLine(tag)} of ${name}. The upstream's tags cannot be changed.`
    throw new AreError('not-found', message)
  }
  parts.warehouse.removeTag(name, tag)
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
    throw new AreError(
      'invalid',
      'The registry takes one new version with its tarball, and changes no published one. `are remove` takes a package away.',
    )
  }
  const tags = Object.keys(publication?.['dist-tags'] ?? {})
  const badTag = tags.find(tag => !tagSchema.shape.tag.safeParse(tag).success)
  if (badTag !== undefined)
    throw new AreError('invalid', `"${oneLine(badTag)}" cannot be a tag. Use a word such as beta.`)
  return { version, integrity: integrityIn(release[1].dist), tags, tarball }
}

function checkReservation({ exchange, host }: PackagesParts, name: string): void {
  const here = host.members.self.name
  if (exchange.isAllowed(name, here)) return
  const message = `${name} is reserved for other peers than ${here}. \`are reserve\` shows for which.`
  throw new AreError('forbidden', message)
}
