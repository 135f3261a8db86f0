import type { Snapshot } from 'quickjs-wasi'
import type { Difference } from './image.ts'
import { Machine } from './machine.ts'
import type { ModuleTree } from './module-tree.ts'

/** Kept from one package to the next, since loading an image costs far less than a new instance. */
let spare: Machine | undefined

/** A machine in the state of that image, to which it can be rewound. */
export async function machineFor(
  image: Difference,
  tree: ModuleTree,
  blank: Snapshot,
): Promise<Machine> {
  if (!spare?.suits(image)) spare = await Machine.from(blank, tree, image.memoryBytes)
  spare.load(image, tree)
  return spare
}
