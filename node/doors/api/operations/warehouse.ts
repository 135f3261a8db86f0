import { z } from 'zod'
import { AreError } from '../../../errors.ts'
import type { AddProgress } from '../../../services/warehouse/adding.ts'
import { infoOf } from '../../../services/warehouse/service.ts'
import { unpackVerified } from '../../../services/warehouse/unpack.ts'
import { absolutePath, type Context, nothing, operation } from '../operation.ts'

export const add = operation({
  input: z.object({ paths: z.array(absolutePath).min(1), replace: z.boolean().optional() }),
  run: ({ paths, replace }, { warehouse, progress, signal }: Context<AddProgress>) =>
    warehouse.add(paths, { replace, onProgress: progress, signal }),
})

export const list = operation({
  input: nothing,
  run: (_, { warehouse }) =>
    warehouse.list().map(component => ({ ...infoOf(component), sizeBytes: component.sizeBytes })),
})

export const remove = operation({
  input: z.object({ name: z.string(), version: z.string().optional() }),
  run({ name, version }, { warehouse }) {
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
    const { info, from } = await exchange.withPackage({ ...wanted, signal }, (file, copy) =>
      unpackVerified(file, copy, out),
    )
    return { name: info.name, version: info.version, from }
  },
})
