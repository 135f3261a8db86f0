import { randomBytes } from 'node:crypto'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'

/** Unlike the API's token it ends up in other programs' settings, so it lasts, and opens one door. */
export class LastingToken {
  private readonly table: Table<string>

  constructor(store: Store, door: string) {
    this.table = new Table(store, `${door}-token`)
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
