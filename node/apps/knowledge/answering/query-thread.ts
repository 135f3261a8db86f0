import type {
  AnswerBundle,
  KnowledgeBaseInfo,
  KnowledgeContinuation,
  KnowledgeQuery,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTimeout, ThreadEnded } from '../../../platform/threads/thread.ts'
import { knowledgeLimits } from '../limits.ts'
import type { Asker } from './cursor.ts'

export interface BaseOnDisk extends Pick<KnowledgeBaseInfo, 'name' | 'prefixes'> {
  files: string[]
}

export type Order = { asker: Asker } & (
  | { query: KnowledgeQuery; bases: BaseOnDisk[] }
  | { continuation: KnowledgeContinuation }
)

export interface Querying {
  request: Order
  result: AnswerBundle
  toWorker: { forget: string }
}

/** The thread that answers queries. It starts with the first, and ends when no handle can be open. */
export class QueryThread {
  private readonly thread = new LazyThread<Querying>({
    entry: 'knowledge-query-worker',
    idleMs: knowledgeLimits.handleIdleMs,
    callsAtOnce: knowledgeLimits.callsAtOnce,
    resourceLimits: { maxOldGenerationSizeMb: knowledgeLimits.queryHeapMiB },
  })

  async ask(order: Order): Promise<AnswerBundle> {
    const { callsAtOnce, stuckMs } = knowledgeLimits
    if (this.thread.openCalls >= callsAtOnce)
      throw new AreError('conflict', 'Too many queries are running here. Try again shortly.')
    try {
      return await this.thread.call(order, { timeoutMs: stuckMs })
    } catch (error) {
      if (!(error instanceof ThreadEnded)) throw error
      const cause = isTimeout(error)
        ? `A query took over ${stuckMs / second} s for one step`
        : error.message
      const message = `The thread for queries was stopped. ${cause}. Ask again, or narrow the query.`
      throw new AreError('internal', message)
    }
  }

  forget(file: string): void {
    this.thread.notify({ forget: file })
  }

  close(cause: string): void {
    void this.thread.stop(cause)
  }
}
