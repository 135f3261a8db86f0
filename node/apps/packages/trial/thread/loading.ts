// Imports each module that a package offers into a sandbox of its own.

import type { Snapshot } from 'quickjs-wasi'
import { messageOf } from '../../../../errors.ts'
import { Preempted } from '../../../../platform/threads/cpu-limit.ts'
import { CpuStopwatch } from '../../../../platform/threads/cpu-time.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import type { Declarations } from '../declarations.ts'
import { trialLimits } from '../limits.ts'
import type { Verdict } from '../messages.ts'
import { type Export, exportsIn } from './exports.ts'
import { pathIn } from './hit.ts'
import { differenceOf, type Image, type LoadedPackage } from './image.ts'
import { formatOf } from './loader.ts'
import { GuestError, Machine, MachineCrash } from './machine.ts'
import { Lacking, type ModuleTree } from './module-tree.ts'
import { subpathsIn } from './subpaths.ts'

interface LoadedModule {
  image: Omit<Image, 'exports'>
  exports: Export[]
  complete: boolean
}

/** Or says why the package cannot be tried. A side module that does not load is left out. */
export async function load(
  tree: ModuleTree,
  blank: Snapshot,
  declarations: Declarations,
): Promise<LoadedPackage | Verdict> {
  let entries: [subpath: string, path: string][]
  try {
    entries = entriesOf(tree)
  } catch (error) {
    return refusal(messageOf(error), error instanceof Lacking && error.isPassing)
  }
  const stopwatch = new CpuStopwatch()
  const loaded: LoadedPackage = { images: [], complete: true }
  const seen = new Set<string>()
  let partsOfMain = new Set<string>()
  let firstRefusal: Verdict | undefined
  for (const [at, [subpath, path]] of entries.entries()) {
    const sizeBytes = loaded.images.reduce((sum, image) => sum + image.memoryBytes, 0)
    const isLate = stopwatch.exceeds(trialLimits.packageMs)
    if (isLate || at > trialLimits.subpaths || sizeBytes > trialLimits.heapBytes) {
      loaded.complete = false
      break
    }
    if (partsOfMain.has(path)) continue
    const outcome = await loadModule(tree, blank, subpath, path)
    if ('hits' in outcome) {
      // Some main modules throw only to say that the side modules are the ones to import.
      if (subpath === '' && outcome.failure === 'passing') return outcome
      if (subpath === '') loaded.mainFailure = outcome.reason
      firstRefusal ??= outcome
      continue
    }
    if (subpath === '') partsOfMain = new Set([path, ...tree.resolved])
    const exports = unseen(outcome.exports, seen).map(each => ({
      ...each,
      likeness: '',
      declaration: declarations.get(pathIn(subpath, each.path)),
    }))
    if (exports.length > 0)
      loaded.images.push({ ...outcome.image, exports: JSON.stringify(exports) })
    loaded.complete &&= outcome.complete
  }
  return loaded.images.length === 0 && firstRefusal ? firstRefusal : loaded
}

function entriesOf(tree: ModuleTree): [subpath: string, path: string][] {
  const main = tree.entry('')
  const entries = ['', ...subpathsIn(tree.exportsField(), main !== undefined)].flatMap(subpath => {
    const path = tree.entry(subpath)
    const isCode = path && formatOf(tree, path) !== 'json'
    return isCode ? [[subpath, path] as [string, string]] : []
  })
  if (entries.length > 0) return entries
  throw new Error(main ? 'Its main module is a JSON file.' : 'It has no module to import.')
}

/** Side modules mostly export again what an earlier one did. */
function unseen(exports: Export[], seen: Set<string>): Export[] {
  const fresh = exports.filter(({ likeness }) => !seen.has(likeness))
  for (const { likeness } of fresh) seen.add(likeness)
  return fresh
}

async function loadModule(
  tree: ModuleTree,
  blank: Snapshot,
  subpath: string,
  path: string,
): Promise<LoadedModule | Verdict> {
  const machine = await Machine.from(blank, tree)
  const { ticks, timeoutMs } = trialLimits.load
  machine.begin(ticks, 0)
  try {
    const { survey, state } = machine.guard(timeoutMs, () => {
      machine.import(path, 'adopt')
      return { survey: machine.evaluate('__trial.survey()'), state: machine.snapshot() }
    })
    const { exports, complete } = exportsIn(survey)
    const file = path.replace(/^\/\d+\//, '')
    return { image: { subpath, file, ...differenceOf(state, blank) }, exports, complete }
  } catch (error) {
    if (error instanceof Preempted) return loadModule(tree, blank, subpath, path)
    const { lacking, ticksLeft } = machine.conduct
    if (lacking) return refusal(lacking.message, lacking.isPassing)
    if (ticksLeft < 0) return refusal('It computes for too long as it loads.')
    if (error instanceof MachineCrash) return refusal(`It did not load: ${error.message}.`, true)
    if (error instanceof GuestError) return refusal(`It fails as it loads: ${error.message}`)
    return refusal('Its exports cannot be listed.')
  }
}

function refusal(reason: string, isPassing = false): Verdict {
  const failure = isPassing ? 'passing' : 'lasting'
  return { hits: [], reason: oneLine(reason, trialLimits.reasonChars), failure }
}
