// The entry of a trial thread. It is given one package at a time.

import type { Snapshot } from 'quickjs-wasi'
import { notify, serve } from '../../../../platform/threads/serve.ts'
import type { Task, Verdict } from '../messages.ts'
import type { Trying } from '../trial-thread.ts'
import { catalogueOf } from './catalogue.ts'
import { type LoadedPackage, readPackage, writePackage } from './image.ts'
import { load } from './loading.ts'
import { Machine } from './machine.ts'
import { ModuleTree } from './module-tree.ts'
import { probeAll } from './probing.ts'
import { Trial } from './trial.ts'

notify<Trying>(await Machine.blankState())
let onBlank: (blank: Snapshot) => void
const agreedBlank = new Promise<Snapshot>(resolve => {
  onBlank = resolve
})
serve<Trying>(
  async task => perform(task, await agreedBlank),
  blank => onBlank(blank as Snapshot),
)

async function perform(task: Task, blank: Snapshot): Promise<Verdict> {
  const tree = new ModuleTree(task.plan)
  const { file, stored } = task.image ?? {}
  const kept = file && stored ? unlessDiskFails(() => readPackage(file)) : undefined
  const loaded = kept ?? (await load(tree, blank))
  if ('hits' in loaded) return loaded
  const imageBytes = file && !kept && unlessDiskFails(() => writePackage(file, loaded))
  const verdict = await workOn(loaded, task, tree, blank)
  return { ...verdict, ...(imageBytes && { imageBytes }) }
}

async function workOn(
  loaded: LoadedPackage,
  { plan: [root], work }: Task,
  tree: ModuleTree,
  blank: Snapshot,
): Promise<Verdict> {
  switch (work.kind) {
    case 'examples':
      return new Trial(root, work, tree, blank).run(loaded)
    case 'probes':
      return { hits: [], observations: await probeAll(loaded, work, tree, blank) }
    case 'catalogue':
      return { hits: [], catalogue: await catalogueOf(loaded, root, tree, blank) }
  }
}

/** Images only save time, so a full disk or a deleted file must not stop a search. */
function unlessDiskFails<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
