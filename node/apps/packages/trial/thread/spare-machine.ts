import type { Snapshot } from 'quickjs-wasi'
import { Machine } from './machine.ts'
import type { ModuleTree } from './module-tree.ts'

/** Kept from one package to the next, since a rewind costs far less than a new instance. */
let spare: Machine | undefined

/** A machine that can be rewound to the state. */
export async function machineFor(
  state: Snapshot,
  tree: ModuleTree,
  { isFresh = false } = {},
): Promise<Machine> {
  if (isFresh || !spare?.canTake(state)) spare = await Machine.from(state, tree)
  return spare
}
