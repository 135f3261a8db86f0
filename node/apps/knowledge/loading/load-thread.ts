import { AreError, hasCode } from '../../../errors.ts'
import { Thread, ThreadEnded } from '../../../platform/threads/thread.ts'
import { knowledgeLimits } from '../limits.ts'
import type { BuildOrder, Built } from './build.ts'

export interface Loading {
  request: BuildOrder
  result: Built
  /** How many triples have been read. */
  fromWorker: number
}

/** Each load has a thread of its own, whose end gives all its memory back. */
export async function buildInThread(
  order: BuildOrder,
  signal: AbortSignal,
  onProgress?: (read: number) => void,
): Promise<Built> {
  const thread = new Thread<Loading>({
    entry: 'knowledge-load-worker',
    resourceLimits: { maxOldGenerationSizeMb: knowledgeLimits.loadHeapMiB },
    onNotice: onProgress,
  })
  try {
    return await thread.call(order, { signal })
  } catch (error) {
    if (hasCode(error, 'ENOSPC'))
      throw new AreError('disk', 'The disk is full. Nothing was loaded.')
    if (error instanceof ThreadEnded && hasCode(error.cause, 'ERR_WORKER_OUT_OF_MEMORY')) {
      const message = `The load needs over ${knowledgeLimits.loadHeapMiB} MiB of memory. Nothing was loaded. Split it over several bases.`
      throw new AreError('invalid', message)
    }
    throw error
  } finally {
    await thread.stop()
  }
}
