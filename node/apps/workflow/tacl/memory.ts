// What a peer has been told, on disk and, from the first message on, in memory.

import { isAlias } from '../../../../agents/apps/workflow/formats/tacl/aliases.ts'
import {
  type Entity,
  entityKey,
  plain,
} from '../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { FactIndex } from '../../../../agents/apps/workflow/formats/tacl/fact-index.ts'
import {
  Knowledge,
  singleAttributeOf,
} from '../../../../agents/apps/workflow/formats/tacl/knowledge.ts'
import type { LiveFacts } from '../../../../agents/apps/workflow/formats/tacl/live.ts'
import { isOutdated, type Stamp } from '../../../../agents/apps/workflow/formats/tacl/stamp.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import type { Store } from '../../../platform/store/store.ts'
import { Table } from '../../../platform/store/table.ts'

export interface Told {
  fact: Entity
  stamp: Stamp
  /** The owner of the agent that told it. */
  teller: string
  /** Answers come in the order of telling, also after a restart. */
  order: number
}

/** By slot. `undefined` forgets. */
export type Changes = Map<string, Told | undefined>

/** Facts that conflict have the same slot. */
export function slotOf(fact: Entity): string {
  if (fact.kind !== 'statement') return hashOf(entityKey(fact))
  const subject = entityKey(fact.subject)
  const isBareStatus = subject === 'status' && entityKey(fact.relation) === 'be'
  const attribute = isBareStatus ? '' : singleAttributeOf(fact)
  return hashOf(attribute === undefined ? entityKey(fact) : `${subject}\r${attribute}`)
}

export class Memory {
  private readonly table: Table<Told>
  private loading: Promise<void> | undefined
  private readonly held = new Map<string, Told>()
  private lastOrder = 0
  /** Both are made from `held` when first needed, and dropped when an alias comes or goes. */
  private index: FactIndex | undefined
  private aliasFacts: Entity[] | undefined

  constructor(private readonly store: Store) {
    this.table = new Table(store, 'tacl-told')
  }

  /** By slot, with every write so far. */
  async all(): Promise<ReadonlyMap<string, Told>> {
    this.loading ??= this.load()
    await this.loading
    await this.store.durable()
    return this.held
  }

  /** What would be known after the changes, which may yet be taken back. Call `all` first. */
  knowledge(live: LiveFacts, changes: Changes = new Map()): Knowledge {
    const changed = [...changes].filter(
      ([slot, told]) => told?.order !== this.held.get(slot)?.order,
    )
    const gone = changed.flatMap(([slot]) => this.held.get(slot)?.fact ?? [])
    const come = changed.flatMap(([, told]) => told?.fact ?? [])
    if ([...gone, ...come].some(isAlias)) {
      const lost = new Set(gone)
      const kept = this.facts().filter(fact => !lost.has(fact))
      return new Knowledge(new FactIndex([...kept, ...come]), live)
    }
    this.index ??= new FactIndex(this.facts())
    return new Knowledge(this.index, live, { gone, come })
  }

  aliases(): Entity[] {
    this.aliasFacts ??= this.facts().filter(isAlias)
    return this.aliasFacts
  }

  record(fact: Entity, stamp: Stamp, teller: string): Told {
    return { fact: plain(fact), stamp, teller, order: ++this.lastOrder }
  }

  /** Joins the open batch, which may yet be taken back. */
  apply(changes: Changes): void {
    for (const [slot, told] of changes) {
      // Another agent of this peer may have heard something newer meanwhile.
      const held = this.table.get(slot)
      if (told && held && isOutdated(told.stamp, held.stamp)) continue
      if (told) this.table.put(slot, told)
      else this.table.delete(slot)
      this.store.whenDurable(() => {
        if (told?.order !== held?.order) {
          this.held.delete(slot)
          this.reindex(held?.fact, told?.fact)
        }
        if (told) this.held.set(slot, told)
      })
    }
  }

  private facts(): Entity[] {
    return [...this.held.values()].map(({ fact }) => fact)
  }

  private reindex(gone: Entity | undefined, come: Entity | undefined): void {
    if ([gone, come].some(fact => fact && isAlias(fact))) this.aliasFacts = this.index = undefined
    if (gone) this.index?.unlearn(gone)
    if (come) this.index?.learn(come)
  }

  private async load(): Promise<void> {
    const entries: [string, Told][] = []
    for await (const entry of this.table.entries()) entries.push(entry)
    for (const [slot, told] of entries.sort(([, a], [, b]) => a.order - b.order)) {
      this.held.set(slot, told)
      this.lastOrder = told.order
    }
  }
}
