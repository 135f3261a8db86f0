import { z } from 'zod'
import { absolutePath, nothing } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { type Context, operation, type PackagesParts } from '../parts.ts'
import type { AddOptions, AddProgress, AddReport, Taken } from '../warehouse/adding.ts'
import { idOf, keepingOf } from '../warehouse/component.ts'
import { nestedLeftOut } from '../warehouse/discover.ts'
import { profileOf } from '../warehouse/profile.ts'
import { infoOf } from '../warehouse/service.ts'
import { unpackVerified } from '../warehouse/unpack.ts'

export const add = operation({
  summary: 'Add packages to the warehouse',
  input: z.object({
    paths: z.array(absolutePath).min(1),
    replace: z.boolean().optional(),
    watch: z.boolean().optional(),
  }),
  async run(
    { paths, replace, watch },
    context: Context<AddProgress>,
  ): Promise<AddReport & { watching?: string[]; warnings: string[] }> {
    const { warehouse, upkeep, progress, signal } = context
    const taken: Taken[] = []
    const options: AddOptions = {
      replace,
      signal,
      onProgress: progress,
      onTaken: it => taken.push(it),
    }
    const report = await (watch ? upkeep.watches : warehouse).add(paths, options)
    const leftOut = (await nestedLeftOut(paths)).map(
      folder =>
        `The packages in ${folder} were not added, and installs may need them. Name that folder too.`,
    )
    return { ...report, warnings: [...warningsAbout(taken, context), ...leftOut] }
  },
})

/** What was added, but will not reach others as its adder may expect. */
function warningsAbout(taken: Taken[], { host, exchange, library }: PackagesParts): string[] {
  const here = host.members.self.name
  const holdersOf = library.lookUp()
  return taken.flatMap(own => {
    if (!exchange.isAllowed(own.name, here))
      return `${idOf(own)} is offered to no one: its name is reserved. \`are reserve\` shows for whom.`
    const rivals = holdersOf(own.name)
      .filter(held => held.version === own.version && held.filesHash !== own.filesHash)
      .filter(({ addedBy }) => addedBy !== here)
      .map(({ peer }) => peer)
    if (rivals.length === 0) return []
    return `${idOf(own)} has different files at ${rivals.join(', ')}, so peers will use neither. Give one a new version, or remove it.`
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
  run: (_, { warehouse, exchange }) =>
    warehouse.list().map(component => ({
      ...infoOf(component),
      sizeBytes: component.sizeBytes,
      addedBy: component.addedBy,
      keeping: keepingOf(component),
      hidden: !exchange.isAllowed(component.name, component.addedBy),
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

export const remove = operation({
  summary: 'Remove a package from this peer',
  input: z.object({
    name: z.string(),
    version: z.string().optional(),
    force: z.boolean().optional(),
  }),
  run({ name, version, force }, { warehouse, upkeep, library }) {
    const pins = force ? [] : upkeep.pins.keeping(name, version)
    if (pins.length > 0) {
      const message = `${name} is pinned here, by the pin of ${pins.join(' and of ')}. Use \`are unpin\` first, or --force.`
      throw new AreError('conflict', message)
    }
    const held = warehouse.versions(name).map(component => component.version)
    const removed = warehouse.remove(name, version)
    if (removed.length > 0) {
      const copies = library
        .lookUp()(name)
        .filter(copy => removed.some(it => idOf(it) === idOf(copy)))
      return {
        removed: removed.map(component => ({ name, version: component.version })),
        heldElsewhere: copies.map(({ peer, version }) => ({ peer, version })),
      }
    }
    const message =
      held.length > 0
        ? `This peer does not hold ${name}@${version}. It has ${held.join(', ')}.`
        : `This peer does not hold ${name}. \`are list\` shows what it has.`
    throw new AreError('not-found', message)
  },
})

export const get = operation({
  summary: 'Unpack a package into a folder',
  input: z.object({
    name: z.string(),
    range: z.string().optional(),
    from: z.string().optional(),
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
