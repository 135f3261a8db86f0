// A worker's side of a `Thread`.
import { type MessagePort, parentPort } from 'node:worker_threads'
import { ownThreadId } from './cpu-time.ts'
import { type FromWorker, type Protocol, packError, type ToWorker } from './messages.ts'

const port = parentPort as MessagePort

/** Requests may overlap. What `answer` throws fails only that call. */
export function serve<P extends Protocol>(
  answer: (request: P['request']) => P['result'] | Promise<P['result']>,
  onNotice?: (notice: P['toWorker']) => void,
): void {
  post({ threadId: ownThreadId })
  port.on('message', async (message: ToWorker<P>) => {
    if ('notice' in message) return onNotice?.(message.notice)
    try {
      post({ id: message.id, result: await answer(message.request) })
    } catch (error) {
      post({ id: message.id, error: packError(error) })
    }
  })
}

export function notify<P extends Protocol>(notice: P['fromWorker']): void {
  post({ notice })
}

function post(message: FromWorker<Protocol>): void {
  port.postMessage(message)
}
