// Tries each module of a source tree as if it were the main module of a package.
import type { TrialHit } from '../../../../agents/apps/packages/sdk/trial.ts'
import { quote } from '../../../../agents/formats/literal.ts'
import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import type { Exported } from '../functions/exported.ts'
import type { SearchableParts } from '../searchable.ts'
import { declarationsOf } from '../trial/declarations.ts'
import { trialLimits } from '../trial/limits.ts'
import type { Examination, Plan, Verdict } from '../trial/messages.ts'
import type { Access } from '../trial/sandboxes.ts'
import { isNamed } from '../trial/thread/exports.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { sourceLimits } from './limits.ts'
import { compiledFolder, compiledNameOf, placeInTree, type SourceTree } from './tree.ts'

export async function tryTree(
  { trees, treeFunctions, treeWatches }: SearchableParts,
  tree: SourceTree,
  work: Examination,
  access: Access,
): Promise<Verdict> {
  const { name, version } = tree
  const all = await treeFunctions.exportsOf(tree)
  const wanted = all.filter(
    it =>
      work.export === undefined || isNamed(it.export, work.export) || it.reference === work.export,
  )
  const gaps = [treeWatches.problemOf(tree.tree) ?? [], treeFunctions.problemOf(tree) ?? []].flat()
  let hits: TrialHit[]
  if (work.examples.length === 0) {
    // Nothing has to run, so a module that needs a database to load is found too.
    hits = wanted.map(({ export: path, importLine, reference, file, line }) => {
      return { name, version, export: path, importLine, call: reference, file, line }
    })
  } else {
    try {
      const root = {
        name,
        version,
        filesHash: tree.filesHash,
        source: trees.runnablePath(tree),
        dependencies: [],
      }
      const plan = await access.planner.planTree(root, { dependencies: tree.dependencies })
      hits = await tryModules(plan, wanted, all, work, access, gaps)
    } catch (error) {
      if (error instanceof AreError && error.code === 'invalid')
        return { hits: [], reason: error.message }
      throw error
    }
  }
  if (hits.length > trialLimits.hitsPerPackage)
    gaps.unshift(`Only its first ${trialLimits.hitsPerPackage} hits are shown.`)
  const count = gaps.length > 1 ? ` (${gaps.length} gaps)` : ''
  const reason = oneLine(`Tried in part${count}. ${gaps.join(' ')}`, trialLimits.reasonChars)
  return { hits: hits.slice(0, trialLimits.hitsPerPackage), ...(gaps.length > 0 && { reason }) }
}

async function tryModules(
  [root, ...dependencies]: Plan,
  wanted: Exported[],
  all: Exported[],
  work: Examination,
  { perform }: Access,
  gaps: string[],
): Promise<TrialHit[]> {
  const modules = [...groupBy(wanted, ({ subpath }) => subpath)]
  if (modules.length > sourceLimits.modules)
    gaps.push(`Only its first ${sourceLimits.modules} modules were tried.`)
  const known = new Set(all.map(it => it.export))
  const hits: TrialHit[] = []
  for (const [file, exports] of modules.slice(0, sourceLimits.modules)) {
    const { specifier, localName } = placeInTree(
      file,
      exports.find(it => it.export === 'default')?.reference.split('.')[0],
    )
    const main = [`${compiledFolder}/${compiledNameOf(file)}.mjs`, file]
    // A trial names a default export after its package.
    const plan: Plan = [
      { ...root, name: localName, main, declarations: declarationsOf(exports) },
      ...dependencies,
    ]
    const isByOwnName = exports.every(it => it.export === 'default')
    const verdict = await perform(
      plan,
      work.export && isByOwnName ? { ...work, export: 'default' } : work,
    )
    if (verdict.reason) gaps.push(`${file}: ${verdict.reason}`)
    for (const hit of verdict.hits) {
      const own = exports.find(it => it.export === hit.export)
      // What a module only passes on is tried where it is defined.
      if (!own && known.has(hit.export) && hit.export !== 'default') continue
      const from = /^[\w@./-]+$/.test(specifier) ? `'${specifier}'` : quote(specifier)
      const importLine = `${hit.importLine.slice(0, hit.importLine.lastIndexOf(' from '))} from ${from}`
      hits.push({
        ...hit,
        name: root.name,
        importLine,
        file: own?.file ?? file,
        line: own?.line ?? 1,
      })
    }
  }
  return hits
}
