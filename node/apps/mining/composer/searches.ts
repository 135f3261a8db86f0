import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { CompositionReport } from '../../../../agents/apps/mining/formats/composition.ts'
import type { Caller } from '../../../kernel/turns/services.ts'
import type { PackagesParts } from '../../packages/parts.ts'
import { trialLimits } from '../../packages/trial/limits.ts'
import { composerLimits } from './limits.ts'
import type { SearchRequest } from './request.ts'
import { Search } from './search/search.ts'
import type { Catalogues } from './search/stocking.ts'

export type ComposerParts = Pick<PackagesParts, 'sandboxes' | 'functions' | 'warehouseFor'>

interface Entry {
  search: Search
  caller: Caller
  /** Set while it waits for its next slice. */
  expiry?: NodeJS.Timeout | undefined
}

const waiting = { progress: { loaded: 0, packages: 0, functions: 0, calls: 0 }, cursor: 'waiting' }

/** The searches under way. They live in memory only: one that is lost begins again. */
export class Searches {
  private readonly byCursor = new Map<string, Entry>()
  private readonly catalogues: Catalogues = new LRUCache({ max: composerLimits.catalogues })

  constructor(private readonly parts: ComposerParts) {}

  async slice(
    request: SearchRequest,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<CompositionReport> {
    const cursor = this.resume(request, caller) ?? this.begin(request, caller)
    if (cursor === undefined) return setTimeout(trialLimits.sliceMs, waiting, { signal })
    const entry = this.byCursor.get(cursor) as Entry
    const { search } = entry
    try {
      const outcome = await search.slice(this.parts.sandboxes.accessFor(caller, signal))
      const { progress, untried } = search
      if (outcome) return { progress, outcome, untried }
      const forget = (): boolean => this.byCursor.delete(cursor)
      entry.expiry = globalThis.setTimeout(forget, composerLimits.idleMs).unref()
      return { progress, cursor }
    } finally {
      if (!entry.expiry) this.byCursor.delete(cursor)
    }
  }

  private resume({ cursor = '' }: SearchRequest, { agent }: Caller): string | undefined {
    const entry = this.byCursor.get(cursor)
    if (!entry?.expiry || entry.caller.agent !== agent) return undefined
    clearTimeout(entry.expiry)
    entry.expiry = undefined
    return cursor
  }

  /** Undefined if there is no room. */
  private begin(request: SearchRequest, caller: Caller): string | undefined {
    const all = [...this.byCursor.values()]
    const own = all.filter(entry => entry.caller.owner === caller.owner)
    // A place is held for next to nothing, so others must not be able to shut the peer's owner out.
    const isFull = caller.level !== 'owner' && all.length >= composerLimits.searches
    if (isFull || own.length >= composerLimits.searchesPerOwner) return undefined
    const cursor = randomUUID()
    const { functions, warehouseFor } = this.parts
    const visible = warehouseFor(caller.level)
    const search = new Search(request, this.catalogues, held => functions.exportsOf(held, visible))
    this.byCursor.set(cursor, { search, caller })
    return cursor
  }
}
