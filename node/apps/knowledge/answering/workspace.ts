import { AreError } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import { CpuStopwatch } from '../../../platform/threads/cpu-time.ts'
import { knowledgeLimits } from '../limits.ts'

/** An `undefined` is a pause: nothing has been found, and another query may have a turn. */
export type Stream<T> = Iterable<T | undefined>

/** What a string costs in a set, besides its characters. */
export const entryBytes = 64

/** Counts the memory that one query holds on to, and how long it has kept the others waiting. */
export class Workspace {
  bytes = 0
  private slice = new CpuStopwatch()

  beginSlice(): void {
    this.slice = new CpuStopwatch()
  }

  /** Leaves out what has come before. It keeps no note of an item that cannot come again. */
  *distinct<T>(
    items: Stream<T>,
    keyOf: (item: T) => string,
    mayRepeat: (item: T) => boolean = () => true,
  ): Stream<T> {
    const seen = new Set<string>()
    let bytes = 0
    try {
      for (const item of items) {
        const key = item !== undefined && mayRepeat(item) ? keyOf(item) : undefined
        if (key === undefined) yield item
        else if (seen.has(key)) yield undefined
        else {
          seen.add(key)
          bytes += key.length + entryBytes
          this.bytes += key.length + entryBytes
          yield item
        }
      }
    } finally {
      this.bytes -= bytes
    }
  }

  /** Keeps what `find` gives, and starts afresh when that has become much. */
  memo(find: (key: string) => Set<string>): (key: string) => Set<string> {
    const found = new Map<string, Set<string>>()
    let terms = 0
    return key => {
      this.checkTime()
      const known = found.get(key)
      if (known) return known
      if (terms > knowledgeLimits.memoTerms) {
        this.bytes -= terms * 2 * entryBytes
        terms = 0
        found.clear()
      }
      const result = find(key)
      found.set(key, result)
      terms += result.size + 1
      this.bytes += (result.size + 1) * 2 * entryBytes
      return result
    }
  }

  /** Work on the hierarchies cannot pause. Left to run, it would cost every asker the thread. */
  checkTime(): void {
    const { longestSliceMs } = knowledgeLimits
    if (!this.slice.exceeds(longestSliceMs)) return
    const message = `The query spent over ${longestSliceMs / second} s at once on the hierarchies of classes and properties. Name the property in each pattern, or ask fewer bases.`
    throw new AreError('conflict', message)
  }
}
