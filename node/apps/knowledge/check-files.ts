import { join } from 'node:path'
import { AreError } from '../../errors.ts'
import type { Store } from '../../platform/store/store.ts'
import { basesIn } from './bases.ts'
import { readGraph } from './graph/graph-file.ts'

export async function* damagedBases(folder: string, store: Store): AsyncIterable<string> {
  for await (const [name, { file }] of basesIn(store).entries()) {
    try {
      await readGraph(join(folder, file), name)
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      yield error.message
    }
  }
}
