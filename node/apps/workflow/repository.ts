import type { ProcessDefinition } from '../../../agents/apps/workflow/formats/tacl/definition.ts'
import { nameKey } from '../../../agents/apps/workflow/formats/tacl/entity.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { workflowLimits as limits } from './limits.ts'

export interface Defined {
  definition: ProcessDefinition
  version: number
  definedAt: number
}

export interface Role {
  name: string
  people: PublicKey[]
  /** Those that a file named, and that were not members then. */
  unknown: string[]
}

/** A stored list whose entries are found by a name in any letter case. */
export class Register<T> {
  private readonly entries: Maps<T>

  constructor(
    store: Store,
    private readonly kind: string,
    private readonly most: number,
  ) {
    this.entries = new Maps(store, `workflow-${kind}`)
  }

  get(name: string): T | undefined {
    return this.entries.get('', nameKey(name))
  }

  all(): T[] {
    const sorted = this.entries.entries('').sort(([a], [b]) => (a < b ? -1 : 1))
    return sorted.map(([, entry]) => entry)
  }

  /** Throws at the limit, and otherwise returns the write. */
  putting(name: string, entry: T): () => void {
    if (this.get(name) === undefined && this.entries.size('') >= this.most) {
      const message = `This peer keeps ${this.most} ${this.kind}, which is the limit. Remove some.`
      throw new AreError('conflict', message)
    }
    return () => this.entries.put('', nameKey(name), entry)
  }

  delete(name: string): void {
    this.entries.delete('', nameKey(name))
  }
}

/** What governs the processes that this peer starts. */
export class Repository {
  readonly definitions: Register<Defined>
  readonly roles: Register<Role>
  /** The map's name is empty, and its keys are those who are stood in for. */
  readonly standIns: Maps<PublicKey>

  constructor(store: Store) {
    this.definitions = new Register(store, 'definitions', limits.definitions)
    this.roles = new Register(store, 'roles', limits.roles)
    this.standIns = new Maps(store, 'workflow-stand-in')
  }
}
