import { on } from 'node:events'
import { Worker } from 'node:worker_threads'
import { AreError, hasCode } from '../../../errors.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { knowledgeLimits } from '../limits.ts'
import { resultOf } from '../thread-outcome.ts'
import type { BuildOrder, Built } from './build.ts'

/** Each load has a thread of its own, whose end gives all its memory back. */
export async function buildInThread(
  order: BuildOrder,
  signal: AbortSignal,
  onProgress?: (read: number) => void,
): Promise<Built> {
  const worker = new Worker(distFile('knowledge-load-worker.js'), {
    execArgv: [],
    workerData: order,
    resourceLimits: { maxOldGenerationSizeMb: knowledgeLimits.loadHeapMiB },
  })
  try {
    for await (const [news] of on(worker, 'message', { signal, close: ['exit'] })) {
      if (typeof news !== 'number') return resultOf(news)
      onProgress?.(news)
    }
    throw new Error('The loading thread ended without an answer')
  } catch (error) {
    signal.throwIfAborted()
    if (!hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY')) throw error
    const message = `The load needs over ${knowledgeLimits.loadHeapMiB} MiB of memory. Nothing was loaded. Split it over several bases.`
    throw new AreError('invalid', message)
  } finally {
    await worker.terminate()
  }
}
