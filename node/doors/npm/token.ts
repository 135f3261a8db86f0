import { randomBytes } from 'node:crypto'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'

/** Unlike the API's token it ends up in `.npmrc` files, so it lasts, and opens only the registry. */
export class RegistryToken {
  private readonly table: Table<string>

  constructor(store: Store) {
    this.table = new Table(store, 'registry-token')
  }

  /** There is none until someone asks for it. */
  get current(): string | undefined {
    return this.table.get('current')
  }

  renew(): string {
    const token = `are_${randomBytes(32).toString('base64url')}`
    this.table.put('current', token)
    return token
  }
}
