import type { ProcessDefinition } from '../../../agents/apps/workflow/formats/tacl/definition.ts'
import { nameKey } from '../../../agents/apps/workflow/formats/tacl/entity.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { workflowLimits as limits } from './limits.ts'

export interface Defined {
  definition: ProcessDefinition
  version: number
  definedAt: number
  /** Absent from what 0.2.0 stored. Read it with `rolesOf`. */
  roles?: Role[]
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
  /** Apart from the definitions, which are listed often. */
  private readonly sources: Table<string>
  /** In 0.2.0 all definitions shared these. They are only read. */
  private readonly sharedRoles: Register<Role>

  constructor(store: Store) {
    this.definitions = new Register(store, 'definitions', limits.definitions)
    this.sources = new Table(store, 'workflow-source')
    this.sharedRoles = new Register(store, 'roles', 0)
  }

  /** Those that have been given to someone. */
  rolesOf({ definition, roles }: Defined): Role[] {
    return roles ?? definition.roles.flatMap(({ name }) => this.sharedRoles.get(name) ?? [])
  }

  roleOf(defined: Defined, name: string): Role | undefined {
    return this.rolesOf(defined).find(role => nameKey(role.name) === nameKey(name))
  }

  /** The text that defined a process. 0.2.0 kept none. */
  sourceOf(process: string): string | undefined {
    return this.sources.get(hashOf(nameKey(process)))
  }

  keepSource(process: string, source: string): void {
    this.sources.put(hashOf(nameKey(process)), source)
  }

  undefine(process: string): void {
    this.definitions.delete(process)
    this.sources.delete(hashOf(nameKey(process)))
  }
}
