import { z } from 'zod'
import { nothing } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { operation, type PackagesParts } from '../parts.ts'
import { compareText } from '../warehouse/component.ts'
import { isPackageName } from '../warehouse/manifest.ts'

export const claims = operation({
  summary: "List the team's package names, and those that are undecided",
  input: nothing,
  async run(_, { host, catalogue }) {
    await catalogue.caughtUp()
    return catalogue
      .names()
      .sort(compareText)
      .flatMap(name => {
        const standing = catalogue.standingOf(name)
        const { by, releases } = catalogue.entry(name)
        if (standing === 'mirror') return []
        return { name, standing, by: by ? host.nameOf(by) : '', versions: [...releases.keys()] }
      })
  },
})

export const claim = operation({
  summary: "Say that package names are the team's, or public",
  input: z.object({
    names: z.array(z.string().refine(isPackageName, "that is not a package's name")).default([]),
    /** Also every undecided name that this peer holds. */
    undecided: z.boolean().default(false),
    public: z.boolean().default(false),
  }),
  async run(input, parts) {
    const { catalogue, team, sync, news } = parts
    if (input.names.length === 0 && !input.undecided)
      throw new AreError('invalid', 'Name the packages, or all that are left with --undecided.')
    await catalogue.caughtUp()
    const names = [...new Set([...input.names, ...(input.undecided ? undecidedHere(parts) : [])])]
    const decided: string[] = []
    const skipped: { name: string; reason: string }[] = []
    for (const name of names) {
      try {
        if (input.public) team.changes.release(name)
        else team.changes.claim(name)
        decided.push(name)
      } catch (error) {
        if (!(error instanceof AreError)) throw error
        skipped.push({ name, reason: error.message })
      }
    }
    const [later] = await Promise.all([sync.tellEveryone(), news.announce()])
    const unlisted = input.public ? [] : await unlistedUnder(decided, parts)
    return { names: decided, standing: input.public ? 'mirror' : 'team', skipped, unlisted, later }
  },
})

function undecidedHere({ catalogue, warehouse }: PackagesParts): string[] {
  const held = warehouse.list().map(({ name }) => name)
  return held.filter(name => catalogue.standingOf(name) === 'undecided')
}

/** What peers hold under those names, and no one is offered any more. */
async function unlistedUnder(
  names: string[],
  { exchange }: PackagesParts,
): Promise<{ name: string; version: string; peer: string }[]> {
  const views = await Promise.all(names.map(name => exchange.versions(name)))
  return views
    .flatMap(({ hidden }) => hidden.filter(({ reason }) => reason === 'unpublished'))
    .map(({ name, version, holder }) => ({ name, version, peer: holder.name }))
}
