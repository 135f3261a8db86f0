// The entry of a sandbox thread.

import { workerData } from 'node:worker_threads'
import { LRUCache } from 'lru-cache'
import { notify, serve } from '../threads/serve.ts'
import { Deadline } from './deadline.ts'
import { loadEngine } from './engine.ts'
import { Execution } from './execution.ts'
import { Instance } from './instance.ts'
import { OutcomeCheck } from './outcome-check.ts'
import type { Job, Sandboxing, ThreadData } from './thread-messages.ts'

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

serve<Sandboxing>(perform, answer => current?.calls.receive(answer))

async function perform(job: Job): Promise<Sandboxing['result']> {
  stoppedAt = job.kind === 'turn' && job.stopsClock ? job.input.now : undefined
  const instance = job.code
    ? await Instance.start(engine, job.code, limits, deadline)
    : job.kind === 'turn' && warm.get(job.codeKey)
  if (!instance) return 'cold'
  const execution = new Execution(instance, limits, check, notify<Sandboxing>)
  if (job.kind === 'describe') {
    return { result: execution.describe(job.code.source, job.exportName), cpuMs: execution.cpuMs }
  }
  // Taken out and put back, so that the cache learns its new size.
  warm.delete(job.codeKey)
  current = execution
  const result = await execution.turn(job.input, job.code?.source)
  current = undefined
  if (execution.reusable) warm.set(job.codeKey, instance)
  return { result, cpuMs: execution.cpuMs }
}
