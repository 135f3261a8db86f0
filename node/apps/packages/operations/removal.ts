import semver from 'semver'
import { z } from 'zod'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import { operation, type PackagesParts } from '../parts.ts'
import { idOf } from '../warehouse/component.ts'

const input = z.object({
  name: z.string(),
  version: z.string().optional(),
  force: z.boolean().optional(),
})

type Request = z.infer<typeof input>

interface Removal {
  removed: PackageVersion[]
  /** Those of `removed` that are gone from the whole team. */
  withdrawn: PackageVersion[]
  /** The members that will delete them when next connected. */
  later: string[]
  heldElsewhere: { peer: string; version: string }[]
}

export const remove = operation({
  summary: "Remove a package from this peer, or withdraw a team's package from all",
  input,
  async run(request, parts): Promise<Removal> {
    const { name, version, force } = request
    await parts.catalogue.caughtUp()
    const pins = force ? [] : parts.upkeep.pins.keeping(name, version)
    if (pins.length > 0) {
      const message = `${name} is pinned here, by the pin of ${pins.join(' and of ')}. Use \`are unpin\` first, or --force.`
      throw new AreError('conflict', message)
    }
    const wanted = version && semver.clean(version, { loose: true })
    const listed = [...parts.catalogue.entry(name).releases.keys()]
    const versions = listed.filter(it => version === undefined || it === wanted)
    return versions.length > 0 ? withdraw(parts, request, versions) : removeHere(parts, request)
  },
})

async function withdraw(
  parts: PackagesParts,
  request: Request,
  versions: string[],
): Promise<Removal> {
  const { catalogue, team, sync, warehouse } = parts
  const { name } = request
  const releases = [...catalogue.entry(name).releases.values()]
  const others = releases.filter(release => !team.changes.hasPublished(release))
  if (request.version === undefined && others.length > 0 && !request.force) {
    const message = `That would withdraw ${name} from every peer, with versions that others published (${others.map(it => it.version).join(', ')}). Name one version, or add --force.`
    throw new AreError('conflict', message)
  }
  team.changes.withdraw(name, versions)
  const removed = versions.map(version => ({ name, version }))
  const withdrawn = removed.filter(({ version }) => catalogue.entry(name).withdrawn.has(version))
  if (withdrawn.length === removed.length) warehouse.remove(name, request.version)
  return { removed, withdrawn, later: await sync.tellEveryone(), heldElsewhere: [] }
}

function removeHere(
  { warehouse, library, catalogue }: PackagesParts,
  { name, version }: Request,
): Removal {
  const held = warehouse.versions(name).map(component => component.version)
  const removed = warehouse.remove(name, version)
  if (removed.length > 0) {
    const copies = library
      .lookUp()(name)
      .filter(copy => removed.some(it => idOf(it) === idOf(copy)))
    return {
      removed: removed.map(component => ({ name, version: component.version })),
      ...{ withdrawn: [], later: [] },
      heldElsewhere: copies.map(({ peer, version }) => ({ peer, version })),
    }
  }
  if (version !== undefined && catalogue.entry(name).withdrawn.has(version))
    throw new AreError('not-found', `${name}@${version} has been withdrawn already.`)
  const message =
    held.length > 0
      ? `This peer does not hold ${name}@${version}. It has ${held.join(', ')}.`
      : `This peer does not hold ${name}. \`are list\` shows what it has.`
  throw new AreError('not-found', message)
}
