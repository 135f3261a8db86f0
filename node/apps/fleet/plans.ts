import { stemPattern } from '../../../agents/formats/names.ts'
import type { Edition } from '../../../crypto/launch.ts'
import { AreError } from '../../errors.ts'
import { type StoredCode, type StoredOrder, storeCode } from '../../kernel/management/launch.ts'
import type { NewCode as NewContent } from '../../kernel/management/upgrade/request.ts'
import { type BundleId, bundleIdOf } from '../../kernel/persistence/bundles.ts'
import { Table } from '../../platform/store/table.ts'
import type { Management } from '../app-host.ts'

export interface NewCode extends NewContent {
  /** From the sandbox's description. */
  editions?: Edition[]
}

/** Launch orders that are kept for later, by name. Each keeps its bundle from being collected. */
export class Plans {
  private readonly orders: Table<StoredOrder>

  constructor(
    private readonly core: Management,
    kind: string,
  ) {
    this.orders = new Table(core.store, kind)
  }

  get(name: string): StoredOrder | undefined {
    return this.orders.get(name)
  }

  put(name: string, order: StoredOrder): void {
    this.core.bundles.hold(ownBundle(this.core, order.code))
    this.delete(name)
    this.orders.put(name, order)
  }

  replaceCode(name: string, code: NewCode): void {
    const order = this.get(name)
    if (order) this.put(name, { ...order, code: storeNewCode(this.core, code, order.code) })
  }

  delete(name: string): void {
    const order = this.get(name)
    if (!order) return
    this.core.bundles.release(ownBundle(this.core, order.code))
    this.orders.delete(name)
  }
}

/** Without `resources`, those of the old code stay. */
export function storeNewCode(core: Management, code: NewCode, old?: StoredCode): StoredCode {
  const resources = code.resources ?? (old && core.bundles.content(ownBundle(core, old)).resources)
  return storeCode(core, { ...code, resources: resources ?? [] }, code.editions)
}

export function ownBundle({ owner }: Management, code: StoredCode): BundleId {
  return bundleIdOf(code.bundle, owner.publicKey)
}

export function checkName(what: string, name: string): void {
  if (stemPattern.test(name)) return
  const rule = 'Use up to 64 letters, digits, - and _, starting with a letter.'
  throw new AreError('invalid', `${what} cannot be named ${JSON.stringify(name)}. ${rule}`)
}
