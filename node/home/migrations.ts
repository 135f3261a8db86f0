import type { Store } from '../platform/store/store.ts'
import { Table } from '../platform/store/table.ts'
import type { Home } from './layout.ts'

/** Rewrites what an earlier release stored. A field that may simply be absent needs none. */
export interface Migration {
  /** It is stored, so it never changes. */
  name: string
  /** Also runs on a new store, and again from its start if a crash cut it short. */
  run(store: Store, home: Home): Promise<void> | void
}

/** In the order in which they run. */
const migrations: Migration[] = [
  {
    // Mining read packages' functions for itself, and now asks their index.
    name: 'drop-mining-declarations',
    async run(store) {
      const declarations = new Table(store, 'mining-declarations')
      for await (const [hash] of declarations.entries()) declarations.delete(hash)
    },
  },
]

/** Runs those that this store has not had, before anything else reads it. */
export async function migrate(store: Store, home: Home, steps = migrations): Promise<void> {
  const done = new Table<true>(store, 'migration')
  for (const step of steps.filter(({ name }) => !done.has(name))) {
    await step.run(store, home)
    done.put(step.name, true)
    await store.durable()
  }
}
