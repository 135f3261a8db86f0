import { AreError, messageOf } from '../../../errors.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTimeout, ThreadEnded } from '../../../platform/threads/thread.ts'
import { fileLimits } from '../limits.ts'
import type { Candidate, Names } from './glob.ts'
import type { Block, Split } from './split-lines.ts'

export interface Filtering {
  request: Block | Names
  result: Split | Candidate[]
}

export type Filters = Pick<FilterThread, 'split' | 'match'>

/** Runs agents' filters, on a thread that can be ended in the middle of a regular expression. */
export class FilterThread {
  private readonly thread = new LazyThread<Filtering>({
    entry: 'filter-worker',
    idleMs: fileLimits.filterIdleMs,
  })

  split(block: Block): Promise<Split> {
    const advice =
      'one block of lines. Avoid nested repeats such as (a+)+, or narrow it with `contains`'
    return this.call(block, advice) as Promise<Split>
  }

  match(names: Names): Promise<Candidate[]> {
    return this.call(names, 'one folder. Use a simpler glob') as Promise<Candidate[]>
  }

  private async call(request: Filtering['request'], advice: string): Promise<Filtering['result']> {
    try {
      return await this.thread.call(request, { timeoutMs: fileLimits.filterMs })
    } catch (error) {
      if (isTimeout(error)) {
        const message = `The filter is too slow: it took over ${fileLimits.filterMs} ms for ${advice}.`
        throw new AreError('timeout', message)
      }
      if (error instanceof ThreadEnded) throw error
      throw new AreError('invalid', `The filter failed. ${messageOf(error)}.`)
    }
  }
}
