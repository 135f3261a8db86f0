import { Worker } from 'node:worker_threads'
import type {
  AnswerBundle,
  KnowledgeBaseInfo,
  KnowledgeContinuation,
  KnowledgeQuery,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { knowledgeLimits } from '../limits.ts'
import { type Outcome, resultOf } from '../thread-outcome.ts'
import type { Asker } from './cursor.ts'

export interface BaseOnDisk extends Pick<KnowledgeBaseInfo, 'name' | 'prefixes'> {
  file: string
}

export type Order = { asker: Asker } & (
  | { query: KnowledgeQuery; bases: BaseOnDisk[] }
  | { continuation: KnowledgeContinuation }
)

export interface Reply {
  id: number
  outcome: Outcome<AnswerBundle>
}

/** The thread that answers queries. It starts with the first, and ends when no handle can be open. */
export class QueryThread {
  private worker: Worker | undefined
  private idle: NodeJS.Timeout | undefined
  private readonly waiting = new Map<number, (reply: Reply) => void>()
  private calls = 0

  async ask(order: Order): Promise<AnswerBundle> {
    if (this.waiting.size >= knowledgeLimits.callsAtOnce)
      throw new AreError('conflict', 'Too many queries are running here. Try again shortly.')
    clearTimeout(this.idle)
    const id = ++this.calls
    const reply = new Promise<Reply>(resolve => this.waiting.set(id, resolve))
    this.worker ??= this.start()
    this.worker.postMessage({ id, order })
    const stuck = setTimeout(
      () => this.close(`A query took over ${knowledgeLimits.stuckMs / second} s for one step`),
      knowledgeLimits.stuckMs,
    )
    const { outcome } = await reply.finally(() => {
      clearTimeout(stuck)
      this.waiting.delete(id)
      if (this.waiting.size > 0) return
      this.idle = setTimeout(() => this.close('It was idle'), knowledgeLimits.handleIdleMs).unref()
    })
    return resultOf(outcome)
  }

  forget(file: string): void {
    this.worker?.postMessage({ forget: file })
  }

  close(cause: string): void {
    void this.worker?.terminate()
    this.worker = undefined
    const message = `The thread for queries was stopped. ${cause}. Ask again, or narrow the query.`
    for (const [id, settle] of this.waiting)
      settle({ id, outcome: { error: { code: 'internal', message } } })
  }

  private start(): Worker {
    const worker = new Worker(distFile('knowledge-query-worker.js'), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: knowledgeLimits.queryHeapMiB },
    })
    worker.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply))
    worker.on('error', error => worker === this.worker && this.close(messageOf(error)))
    worker.unref()
    return worker
  }
}
