import { join } from 'node:path'
import type { AppHost } from '../app-host.ts'
import { FunctionIndex } from './functions/function-index.ts'
import { Searchable, type SearchableFor, type SearchableParts } from './searchable.ts'
import { SourceTrees } from './source/source-trees.ts'
import { TreeWatches } from './source/tree-watches.ts'

export const sourcesFolder = 'sources'

/** Opens the source trees, and the index of functions over them and over the warehouse. */
export async function openSearch(
  host: AppHost,
  { warehouse, warehouseFor }: Pick<SearchableParts, 'warehouse' | 'warehouseFor'>,
): Promise<SearchableParts & { searchableFor: SearchableFor }> {
  const trees = await SourceTrees.open(host, join(host.folder, sourcesFolder))
  const functions = await FunctionIndex.open(warehouse, join(host.folder, 'functions', 'packages'))
  const treeFunctions = await FunctionIndex.open(
    trees,
    join(host.folder, 'functions', 'trees'),
    'tree',
  )
  host.onStop(() => Promise.all([functions.close(), treeFunctions.close()]))
  const treeWatches = new TreeWatches(host, trees)
  const parts = { warehouse, warehouseFor, trees, functions, treeFunctions, treeWatches }
  return { ...parts, searchableFor: level => new Searchable(parts, level) }
}
