// Lists a loaded package's functions, with what its documentation says of them.
import type { Snapshot } from 'quickjs-wasi'
import { z } from 'zod'
import { Preempted } from '../../../../platform/threads/cpu-limit.ts'
import { importedSubpath } from '../import-line.ts'
import { trialLimits } from '../limits.ts'
import type { Catalogue, Linked, Offer } from '../messages.ts'
import { readDocumentation } from './documentation.ts'
import { byFunction, type Export } from './exports.ts'
import { pathIn } from './hit.ts'
import { exportsOf, type Image, type LoadedPackage } from './image.ts'
import type { ModuleTree } from './module-tree.ts'
import { methodsSchema } from './probing.ts'
import { machineFor } from './spare-machine.ts'

const outlinesSchema = z.array(z.object({ arity: z.number(), methods: methodsSchema }))

export async function catalogueOf(
  { images }: LoadedPackage,
  root: Linked,
  tree: ModuleTree,
  blank: Snapshot,
): Promise<Catalogue> {
  const { summaries, options } = readDocumentation(root)
  const offers: Offer[] = []
  for (const [module, image] of images.entries()) {
    const exports = exportsOf(image)
    const classes = exports.filter(({ isClass }) => isClass).map((each): [Export] => [each])
    const functions = [...byFunction(exports), ...classes].slice(
      0,
      trialLimits.offersPerPackage - offers.length,
    )
    const paths = functions.map(([first]) => first.keys)
    const outlines = await outline(image, paths, tree, blank)
    for (const [at, [first, ...others]] of functions.entries()) {
      const names = [first, ...others].map(({ keys }) => keys.at(-1) ?? '')
      offers.push({
        module,
        subpath: importedSubpath(root.name, image),
        export: pathIn(image.subpath, first.path),
        keys: first.keys,
        aliases: others.map(({ path }) => path),
        isCallable: !first.isClass,
        summary: names.map(name => summaries.get(name)).find(Boolean) ?? '',
        ...(outlines[at] ?? { arity: 1, methods: [] }),
      })
    }
  }
  return { offers, options }
}

/** Empty if the package gets in the way. Its functions can be called all the same. */
async function outline(
  image: Image,
  paths: string[][],
  tree: ModuleTree,
  blank: Snapshot,
): Promise<z.infer<typeof outlinesSchema>> {
  const machine = await machineFor(image, tree, blank)
  const { ticks, timeoutMs } = trialLimits.namedCall
  try {
    const json = machine.guard(timeoutMs, () => {
      machine.begin(ticks, 0)
      return machine.evaluate(`__trial.outline(${JSON.stringify(paths)})`)
    })
    return outlinesSchema.parse(JSON.parse(json))
  } catch (error) {
    return error instanceof Preempted ? outline(image, paths, tree, blank) : []
  }
}
