// Which of the packages that are added here are the team's.
import { sep } from 'node:path'
import { AreError } from '../../../errors.ts'
import { idOf } from '../warehouse/component.ts'
import type { Candidate, Gate } from '../warehouse/intake.ts'
import { parseManifest } from '../warehouse/manifest.ts'
import type { Inheritance } from './inheritance.ts'
import type { CatalogueParts } from './parts.ts'
import type { Publishing } from './publishing.ts'

/** In the name of an exported tarball, so that it is the team's at the other end too. */
export const teamMark = '.team'
const exportedByTeam = /\.team(\.repack|\.search-only)?\.tgz$/

export function teamGate(
  parts: CatalogueParts,
  publishing: Publishing,
  inheritance: Inheritance,
): Gate {
  const { host, catalogue, reservations } = parts
  const here = host.members.self.name

  return async candidate => {
    const { offer, options } = candidate
    const { name } = offer
    if (options.cached) return undefined
    await catalogue.caughtUp()
    const standing = catalogue.standingOf(name)
    const claims = isClaim(candidate)
    if (!claims && standing !== 'team') return undefined
    if (offer.searchOnly) {
      // Its name is kept from guests and the upstream, but its version is left for the original.
      const isNew = standing !== 'team' && reservations.isAllowed(name, here)
      if (isNew && (options.team || !(await isMirrored(parts, candidate)))) inheritance.claim(name)
      return undefined
    }

    const release = catalogue.entry(name).releases.get(offer.version)
    if (release?.winner.receipt.filesHash === offer.filesHash) return publishing.publish(candidate)
    if (!reservations.isAllowed(name, here)) {
      if (claims) throw reserved(name, here)
      return undefined
    }
    if (!claims && !reservations.isInTeamScope(name)) {
      const message = `${name} is a name of the team, which has not published these files as ${idOf(offer)}. If they are the team's, add them with --team.`
      throw new AreError('conflict', message)
    }
    if (standing !== 'team' && !options.team && (await isMirrored(parts, candidate)))
      return undefined
    if (catalogue.entry(name).standing === 'undecided') inheritance.claim(name)
    return publishing.publish(candidate)
  }
}

export function reserved(name: string, here: string): AreError {
  const message = `${name} is reserved for other peers than ${here}. \`are reserve\` shows for which.`
  return new AreError('forbidden', message)
}

function isClaim({ source, options, manifest }: Candidate): boolean {
  const isOwnFolder =
    source.kind === 'folder' && !source.realPath.split(sep).includes('node_modules')
  return (
    Boolean(options.team || options.tags) ||
    isOwnFolder ||
    exportedByTeam.test(source.path) ||
    parseManifest(Buffer.from(manifest)).private === true
  )
}

/**
 * True for a copy of a public version, which claims nothing. Throws for other files under a name
 * that peers mirror, since a claim would hide the public package from every member.
 */
async function isMirrored(
  { host, exchange, library }: CatalogueParts,
  { offer, options }: Candidate,
): Promise<boolean> {
  // A guest's claim holds at its own peer alone.
  if (host.members.self.level === 'guest') return false
  const { name, standing, versions, absent } = await exchange.versions(offer.name)
  const away = library
    .lookUp()(name)
    .filter(({ peer }) => absent.includes(peer))
  const copies = [...versions.flatMap(held => held.copies), ...away]
  const others = copies.filter(
    copy => standing === 'mirror' || copy.addedBy !== host.members.self.name,
  )
  const [first] = others
  if (!first) return false
  if (!options.tags && others.some(copy => copy.filesHash === offer.filesHash)) return true
  const what =
    standing === 'mirror' ? 'is mirrored here as a public package' : 'may be a public package'
  throw new AreError(
    'conflict',
    `${name} ${what} (added by ${first.addedBy}), and this would hide that from every member. Rename the package, or run \`are claim ${name}\` if the name is the team's.`,
  )
}
