import { Queues } from '../../platform/store/queues.ts'
import type { Store } from '../../platform/store/store.ts'

/** A numbered list for each agent, which drops its oldest items past a limit. */
export class Journal<T> {
  private readonly items: Queues<T & { id: number }>

  constructor(
    store: Store,
    name: string,
    private readonly limit: { count: number; bytes: number },
    private readonly sizeOf: (item: T) => number,
  ) {
    this.items = new Queues(store, name, sizeOf)
  }

  /** `previousId` is where the numbers go on from if the list is empty. */
  append(agent: string, item: T, previousId = 0): void {
    this.items.push(agent, { ...item, id: (this.lastId(agent) ?? previousId) + 1 })
    const isOver = (): boolean =>
      this.items.length(agent) > this.limit.count || this.items.span(agent).bytes > this.limit.bytes
    while (this.items.length(agent) > 1 && isOver()) this.items.shift(agent)
  }

  firstId(agent: string): number | undefined {
    return this.items.first(agent)?.id
  }

  lastId(agent: string): number | undefined {
    const firstId = this.firstId(agent)
    return firstId === undefined ? undefined : firstId + this.items.length(agent) - 1
  }

  /** The items that follow an id, up to about `pageBytes`. */
  page(agent: string, afterId: number, pageBytes: number): (T & { id: number })[] {
    const skipped = afterId + 1 - (this.firstId(agent) ?? 0)
    const page = []
    let bytes = 0
    for (const item of this.items.from(agent, this.items.span(agent).head + skipped)) {
      page.push(item)
      bytes += this.sizeOf(item)
      if (bytes >= pageBytes) break
    }
    return page
  }

  clear(agent: string): void {
    this.items.clear(agent)
  }
}
