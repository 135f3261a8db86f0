import { basename } from 'node:path'
import { z } from 'zod'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { absolutePath, nothing } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import { shortageNotice } from '../catalogue/copies.ts'
import type { ProjectRecords } from '../originals/records.ts'
import { type Context, operation, type PackagesParts } from '../parts.ts'
import type { AddOptions, AddProgress, AddReport, Taken } from '../warehouse/adding.ts'
import { idOf, keepingOf } from '../warehouse/component.ts'
import { nestedLeftOut } from '../warehouse/discover.ts'
import { profileOf } from '../warehouse/profile.ts'
import { infoOf } from '../warehouse/service.ts'
import { unpackVerified } from '../warehouse/unpack.ts'
import { environment } from './npm.ts'

interface SearchOnly extends PackageVersion {
  reason: string
}

export const add = operation({
  summary: 'Add packages to the warehouse',
  input: z.object({
    paths: z.array(absolutePath).min(1),
    replace: z.boolean().optional(),
    watch: z.boolean().optional(),
    team: z.boolean().optional(),
    asIs: z.boolean().optional(),
    env: environment,
  }),
  async run(
    { paths, replace, watch, team, asIs, env },
    context: Context<AddProgress>,
  ): Promise<AddReport & { watching?: string[]; searchOnly: SearchOnly[]; warnings: string[] }> {
    const { warehouse, upkeep, progress, signal } = context
    const taken: Taken[] = []
    const projects = new Set<ProjectRecords>()
    const options: AddOptions = {
      replace,
      team,
      asIs,
      env,
      signal,
      onProject: it => projects.add(it),
      onProgress: progress,
      onTaken: it => taken.push(it),
    }
    const report = await (watch ? upkeep.watches : warehouse).add(paths, options)
    const lacks: string[] = []
    // Who names single packages does not mean the whole project.
    for (const records of paths.some(path => basename(path) === 'node_modules') ? projects : [])
      lacks.push(
        ...records.faults,
        ...(await context.installed.addUninstalled(records, taken, options)),
      )
    const leftOut = (await nestedLeftOut(paths)).map(
      folder =>
        `The packages in ${folder} were not added, and installs may need them. Name that folder too.`,
    )
    return {
      ...report,
      searchOnly: searchOnlyIn(taken),
      warnings: [
        ...warningsAbout(taken, context),
        ...shortagesIn(taken),
        ...secretsIn(taken),
        ...lacks,
        ...leftOut,
      ],
    }
  },
})

function searchOnlyIn(taken: Taken[]): SearchOnly[] {
  const byId = new Map(taken.map(it => [idOf(it), it]))
  return [...byId.values()].flatMap(({ name, version, searchOnly: reason }) =>
    reason ? [{ name, version, reason }] : [],
  )
}

function secretsIn(taken: Taken[]): string[] {
  return taken.flatMap(({ secrets, ...held }) =>
    secrets ? `Left out of ${idOf(held)}, as they may hold secrets: ${secrets.join(', ')}.` : [],
  )
}

/** What was added, but will not reach others as its adder may expect. */
function warningsAbout(
  taken: Taken[],
  { host, exchange, library, catalogue }: PackagesParts,
): string[] {
  const here = host.members.self.name
  const holdersOf = library.lookUp()
  return taken.flatMap(own => {
    if (
      catalogue.entry(own.name).releases.get(own.version)?.winner.receipt.filesHash ===
      own.filesHash
    )
      return []
    if (!exchange.isAllowed(own.name, here))
      return `${idOf(own)} is offered to no one: its name is reserved. \`are reserve\` shows for whom.`
    if (own.searchOnly) return []
    const rivals = holdersOf(own.name)
      .filter(held => held.version === own.version && held.filesHash !== own.filesHash)
      .filter(({ addedBy, searchOnly }) => addedBy !== here && !searchOnly)
      .map(({ peer }) => peer)
    if (rivals.length === 0) return []
    return `${idOf(own)} has different files at ${rivals.join(', ')}, so peers will use neither. Give one a new version, or remove it.`
  })
}

/** One notice for all the packages that have the same holders. */
function shortagesIn(taken: Taken[]): string[] {
  const groups = groupBy(taken, ({ spread }) => JSON.stringify(spread ?? ''))
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first?.spread) return []
    const what =
      rest.length > 0 ? `${idOf(first)} and ${rest.length} more are` : `${idOf(first)} is`
    return shortageNotice(what, first.spread) ?? []
  })
}

/** Adds to a `not-found` which absent peer would have had the package. */
function hintingAtAbsent<T>(
  name: string,
  { library }: PackagesParts,
  work: Promise<T>,
): Promise<T> {
  return work.catch(error => {
    if (!(error instanceof AreError && error.code === 'not-found')) throw error
    throw new AreError('not-found', error.message + library.whoHad(name))
  })
}

export const list = operation({
  summary: "List this peer's packages",
  input: nothing,
  run: (_, { warehouse, exchange, catalogue }) =>
    warehouse.list().map(component => ({
      ...infoOf(component),
      sizeBytes: component.sizeBytes,
      addedBy: component.addedBy,
      keeping: keepingOf(component),
      standing: catalogue.standingOf(component.name),
      searchOnly: component.searchOnly,
      hidden: !exchange.offers(component),
    })),
})

export const info = operation({
  summary: 'Describe a package, with its versions, holders and README',
  input: z.object({ name: z.string(), range: z.string().optional(), from: z.string().optional() }),
  async run(wanted, context) {
    const { exchange, upkeep, library, signal } = context
    const { name } = wanted
    return {
      ...(await hintingAtAbsent(name, context, profileOf(exchange, { ...wanted, signal }))),
      reserved: upkeep.reservations.on(name),
      heldAway: library.heldAway(name),
    }
  },
})

export const get = operation({
  summary: 'Unpack a package into a folder',
  input: z.object({
    name: z.string(),
    range: z.string().optional(),
    from: z.string().optional(),
    integrity: z.string().optional(),
    out: absolutePath,
  }),
  async run({ out, ...wanted }, context) {
    const { exchange, signal } = context
    const unpacking = exchange.withPackage({ ...wanted, signal }, (file, copy) =>
      unpackVerified(file, copy, out),
    )
    const { info, from, addedBy } = await hintingAtAbsent(wanted.name, context, unpacking)
    return { name: info.name, version: info.version, from, addedBy }
  },
})
