// The entry of a trial thread. It is given one package at a time.
import { hashOf } from '../../../../../crypto/hash.ts'
import { serve } from '../../../../platform/threads/serve.ts'
import type { PackageTask, Plan, Task, Verdict } from '../messages.ts'
import type { Trying } from '../trial-thread.ts'
import { catalogueOf } from './catalogue.ts'
import { type LoadedPackage, readPackage, writePackage } from './image.ts'
import { load } from './loading.ts'
import { Machine } from './machine.ts'
import { ModuleTree } from './module-tree.ts'
import { probeAll } from './probing.ts'
import { read } from './reading.ts'
import { Trial } from './trial.ts'

const blank = await Machine.blankState()
const blankHash = hashOf(blank.memory.subarray(blank.stackPointer))
const nothing: Plan = [
  { name: 'nothing', version: '1.0.0', filesHash: '', source: {}, dependencies: [] },
]
serve<Trying>(perform)

async function perform(task: Task): Promise<Verdict> {
  if ('example' in task) {
    const reading = await read(task.example, new ModuleTree(nothing), blank)
    return typeof reading === 'string' ? { hits: [], reason: reading } : { hits: [], reading }
  }
  const tree = new ModuleTree(task.plan)
  const { image } = task
  if ('sound' in image) {
    const kept = unlessDiskFails(() => readPackage(image.file, blankHash, image.sound))
    if (!kept) return { hits: [], isImageDamaged: true }
    return { ...(await workOn(kept.loaded, task, tree)), image: kept.file }
  }
  const loaded = await load(tree, blank, image.declarations)
  if ('hits' in loaded) return loaded
  const { file } = image
  const written = file && unlessDiskFails(() => writePackage(file, loaded, blankHash))
  return { ...(await workOn(loaded, task, tree)), ...(written && { image: written }) }
}

async function workOn(
  loaded: LoadedPackage,
  { plan: [root], work }: PackageTask,
  tree: ModuleTree,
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
