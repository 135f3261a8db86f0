import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import type {
  AddOptions,
  AddProgress,
  AddReport,
  Taken,
} from '../../../services/warehouse/adding.ts'
import { idOf, keepingOf } from '../../../services/warehouse/component.ts'
import { profileOf } from '../../../services/warehouse/profile.ts'
import { infoOf } from '../../../services/warehouse/service.ts'
import { unpackVerified } from '../../../services/warehouse/unpack.ts'
import { absolutePath, type Context, nothing, operation, type PeerParts } from '../operation.ts'

export const add = operation({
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
    return { ...report, warnings: warningsAbout(taken, context) }
  },
})

/** What was added, but will not reach others as its adder may expect. */
function warningsAbout(taken: Taken[], { core, exchange }: PeerParts): string[] {
  const here = core.members.self.name
  return taken
    .filter(({ name }) => !exchange.isAllowed(name, here))
    .map(
      it =>
        `${idOf(it)} is offered to no one: its name is reserved for other peers. \`are reserve\` shows by whom.`,
    )
}

export const list = operation({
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
  input: z.object({ name: z.string(), range: z.string().optional(), from: z.string().optional() }),
  run: async (wanted, { exchange, upkeep, signal }) => ({
    ...(await profileOf(exchange, { ...wanted, signal })),
    reserved: upkeep.reservations.on(wanted.name),
  }),
})

export const remove = operation({
  input: z.object({
    name: z.string(),
    version: z.string().optional(),
    force: z.boolean().optional(),
  }),
  run({ name, version, force }, { warehouse, upkeep }) {
    const pins = force ? [] : upkeep.pins.keeping(name, version)
    if (pins.length > 0) {
      const message = `${name} is pinned here, by the pin of ${pins.join(' and of ')}. Use \`are unpin\` first, or --force.`
      throw new AreError('conflict', message)
    }
    const held = warehouse.versions(name).map(component => component.version)
    const removed = warehouse.remove(name, version)
    if (removed.length > 0)
      return { removed: removed.map(component => ({ name, version: component.version })) }
    const message =
      held.length > 0
        ? `This peer does not hold ${name}@${version}. It has ${held.join(', ')}.`
        : `This peer does not hold ${name}. \`are list\` shows what it has.`
    throw new AreError('not-found', message)
  },
})

export const get = operation({
  input: z.object({
    name: z.string(),
    range: z.string().optional(),
    from: z.string().optional(),
    out: absolutePath,
  }),
  async run({ out, ...wanted }, { exchange, signal }) {
    const { info, from, addedBy } = await exchange.withPackage(
      { ...wanted, signal },
      (file, copy) => unpackVerified(file, copy, out),
    )
    return { name: info.name, version: info.version, from, addedBy }
  },
})
