import { hashOf } from '../../../../crypto/hash.ts'
import type { Signed } from '../../../../crypto/signed.ts'
import { keyOf, Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { type Entry, entryOf } from './entry.ts'
import { earliestFirst, type Fact, readFact, type Statement, signFact, slotOf } from './fact.ts'
import { catalogueLimits } from './limits.ts'

type Host = Pick<AppHost, 'store' | 'clock' | 'signer'>

interface Page {
  bySlot: Map<string, Fact>
  bucket: Bucket
  entry?: Entry | undefined
}

interface Bucket {
  pages: Page[]
  digest?: string | undefined
}

const blank = entryOf([])

/** Every fact that this peer knows, on disk and in memory. A merge cannot be taken back. */
export class FactStore {
  private readonly stored: Table<Signed>
  private readonly pages = new Map<string, Page>()
  private readonly buckets = Array.from(
    { length: catalogueLimits.buckets },
    (): Bucket => ({ pages: [] }),
  )
  private readonly listeners: ((name: string) => void)[] = []

  private constructor(private readonly host: Host) {
    this.stored = new Table(host.store, 'catalogue-fact')
  }

  static async open(host: Host): Promise<FactStore> {
    const facts = new FactStore(host)
    for await (const [, signed] of facts.stored.entries()) facts.index(readFact(signed))
    return facts
  }

  names(): string[] {
    return [...this.pages.keys()]
  }

  of(name: string): Fact[] {
    return [...(this.pages.get(name)?.bySlot.values() ?? [])]
  }

  /** The same object until a fact of that name changes. */
  entry(name: string): Entry {
    const page = this.pages.get(name)
    if (!page) return blank
    page.entry ??= entryOf(page.bySlot.values())
    return page.entry
  }

  /** Signs a fact that comes after all that are known of the name, unless it is given a clock. */
  sign(name: string, statement: Statement, given?: number): Fact {
    const { clock, signer } = this.host
    const next = Math.max(Math.floor(clock.now()), this.entry(name).clock + 1)
    return signFact(signer, { name, clock: given ?? next, statement })
  }

  state(name: string, statement: Statement, clock?: number): void {
    this.merge(this.sign(name, statement, clock))
  }

  merge(...facts: Fact[]): void {
    const changed = new Set<string>()
    for (const fact of facts) {
      const slot = slotOf(fact)
      const known = this.pages.get(fact.name)?.bySlot.get(slot)
      if (known && earliestFirst(known, fact) >= 0) continue
      this.stored.put(keyOf(fact.name, slot), fact.signed)
      this.index(fact)
      changed.add(fact.name)
    }
    for (const name of changed) for (const listener of this.listeners) listener(name)
  }

  /** Tells at once, so that what follows from a fact is stored in the same batch. */
  onChange(listener: (name: string) => void): void {
    this.listeners.push(listener)
  }

  inBucket(at: number): Fact[] {
    return this.buckets[at]?.pages.flatMap(({ bySlot }) => [...bySlot.values()]) ?? []
  }

  /** One for each bucket. */
  digests(): string[] {
    return this.buckets.map((bucket, at) => {
      bucket.digest ??= digestOf(
        this.inBucket(at)
          .map(({ id }) => id)
          .sort(),
      )
      return bucket.digest
    })
  }

  digest(): string {
    return digestOf(this.digests())
  }

  private index(fact: Fact): void {
    const page = this.pages.get(fact.name) ?? this.newPage(fact.name)
    page.bySlot.set(slotOf(fact), fact)
    page.entry = undefined
    page.bucket.digest = undefined
  }

  private newPage(name: string): Page {
    const at = Number.parseInt(hashOf(name).slice(0, 8), 16) % catalogueLimits.buckets
    const page: Page = { bySlot: new Map(), bucket: this.buckets[at] as Bucket }
    page.bucket.pages.push(page)
    this.pages.set(name, page)
    return page
  }
}

function digestOf(hashes: string[]): string {
  return hashOf(hashes.join()).slice(0, 16)
}
