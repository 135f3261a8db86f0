export interface Following {
  after?: number
  follow?: boolean
}

export type PageAfter<T> = (input: { after?: number; wait?: boolean }) => Promise<{ items: T[] }>

/** Yields every item so far, and with `follow` each later one until the agent ends. */
export async function* itemsOf<T extends { id: number }>(
  { after, follow }: Following,
  pageAfter: PageAfter<T>,
): AsyncIterable<T> {
  for (let last = after; ; ) {
    const { items } = await pageAfter({ after: last, wait: follow })
    if (items.length === 0) return
    yield* items
    last = items.at(-1)?.id
  }
}
