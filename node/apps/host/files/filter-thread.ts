import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { AreError, hasCode } from '../../../errors.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { fileLimits } from '../limits.ts'
import type { FilterAnswer } from './filter-worker.ts'
import type { Block, Split } from './split-lines.ts'

/** Runs agents' filters, on a thread that can be ended in the middle of a regular expression. */
export class FilterThread {
  private readonly oneAtATime = pLimit(1)
  private worker: Worker | undefined
  private idle: NodeJS.Timeout | undefined

  split(block: Block): Promise<Split> {
    return this.oneAtATime(async () => {
      clearTimeout(this.idle)
      const answer = await this.ask(block).catch(error => {
        this.close()
        if (!hasCode(error, 'ABORT_ERR')) throw error
        const message = `The filter is too slow: it took over ${fileLimits.filterMs} ms for one block of lines. Avoid nested repeats such as (a+)+, or narrow it with \`contains\`.`
        throw new AreError('timeout', message)
      })
      this.idle = setTimeout(() => this.close(), fileLimits.filterIdleMs).unref()
      if ('error' in answer) throw new AreError('invalid', `The filter failed. ${answer.error}.`)
      return answer
    })
  }

  private close(): void {
    void this.worker?.terminate()
    this.worker = undefined
  }

  private async ask(block: Block): Promise<FilterAnswer> {
    if (!this.worker) {
      this.worker = new Worker(distFile('filter-worker.js'), { execArgv: [] })
      await once(this.worker, 'message')
      // While it is idle it keeps no process alive; a listener for its answer does.
      this.worker.unref()
    }
    this.worker.postMessage(block)
    const signal = AbortSignal.timeout(fileLimits.filterMs)
    const [answer] = await once(this.worker, 'message', { signal })
    return answer
  }
}
