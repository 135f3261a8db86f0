// The entry of a sandbox thread.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { LRUCache } from 'lru-cache'
import { Deadline } from './deadline.ts'
import { loadEngine } from './engine.ts'
import { Execution } from './execution.ts'
import { Instance } from './instance.ts'
import { OutcomeCheck } from './outcome-check.ts'
import type { FromThread, Job, ThreadData, ToThread } from './thread-messages.ts'

const port = parentPort as MessagePort
const { limits, sharedDeadline }: ThreadData = workerData
const deadline = new Deadline(sharedDeadline)
let stoppedAt: number | undefined
const engine = await loadEngine(limits, () => stoppedAt ?? Date.now())
const check = new OutcomeCheck(limits)
const warm = new LRUCache<string, Instance>({
  max: limits.warmInstances,
  maxSize: limits.warmBytes,
  sizeCalculation: instance => instance.sizeBytes,
  ttl: limits.warmIdleMs,
  ttlAutopurge: true,
})
let current: Execution | undefined

// A fault of the sandbox itself is an unhandled rejection: it ends the thread, and only its turn.
port.on('message', async (message: ToThread) => {
  if (message.kind === 'answer') return current?.calls.receive(message.answer)
  const reply = await perform(message)
  current = undefined
  post(reply)
})

async function perform(job: Job): Promise<FromThread> {
  stoppedAt = job.kind === 'turn' && job.stopsClock ? job.input.now : undefined
  if (job.kind === 'describe') {
    const execution = execute(await Instance.start(engine, job.code, limits, deadline))
    return { kind: 'done', result: execution.describe(job.code.source, job.exportName) }
  }
  const instance = job.code
    ? await Instance.start(engine, job.code, limits, deadline)
    : warm.get(job.codeKey)
  if (!instance) return { kind: 'cold' }
  // Taken out and put back, so that the cache learns its new size.
  warm.delete(job.codeKey)
  const execution = execute(instance)
  const result = await execution.turn(job.input, job.code?.source)
  if (execution.reusable) warm.set(job.codeKey, instance)
  return { kind: 'done', result }
}

function execute(instance: Instance): Execution {
  current = new Execution(instance, limits, check, post)
  return current
}

function post(message: FromThread): void {
  port.postMessage(message)
}
