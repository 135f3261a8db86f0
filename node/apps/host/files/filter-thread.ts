import { AreError, messageOf } from '../../../errors.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTimeout, ThreadEnded } from '../../../platform/threads/thread.ts'
import { fileLimits } from '../limits.ts'
import type { Block, Split } from './split-lines.ts'

export interface Filtering {
  request: Block
  result: Split
}

/** Runs agents' filters, on a thread that can be ended in the middle of a regular expression. */
export class FilterThread {
  private readonly thread = new LazyThread<Filtering>({
    entry: 'filter-worker',
    idleMs: fileLimits.filterIdleMs,
  })

  async split(block: Block): Promise<Split> {
    try {
      return await this.thread.call(block, { timeoutMs: fileLimits.filterMs })
    } catch (error) {
      if (isTimeout(error)) {
        const message = `The filter is too slow: it took over ${fileLimits.filterMs} ms for one block of lines. Avoid nested repeats such as (a+)+, or narrow it with \`contains\`.`
        throw new AreError('timeout', message)
      }
      if (error instanceof ThreadEnded) throw error
      throw new AreError('invalid', `The filter failed. ${messageOf(error)}.`)
    }
  }
}
