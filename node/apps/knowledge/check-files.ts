import { join } from 'node:path'
import { AreError } from '../../errors.ts'
import type { Store } from '../../platform/store/store.ts'
import { basesIn, filesOf } from './bases.ts'
import { readGraph } from './graph/graph-file.ts'

export async function* damagedBases(folder: string, store: Store): AsyncIterable<string> {
  for await (const [name, base] of basesIn(store).entries()) {
    try {
      for (const file of filesOf(base)) await readGraph(join(folder, file), name)
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      yield error.message
    }
  }
}
