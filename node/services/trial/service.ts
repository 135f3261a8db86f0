import { join } from 'node:path'
import { z } from 'zod'
import type { TrialReport } from '../../../agents/sdk/trial.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Core } from '../../core/core.ts'
import { defineMethod, type HostService } from '../../core/management/services.ts'
import { AreError } from '../../errors.ts'
import type { Library } from '../directory/library.ts'
import type { Exchange } from '../warehouse/exchange.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { Images } from './images.ts'
import { trialLimits } from './limits.ts'
import type { Plan, Task, Verdict } from './messages.ts'
import { Planner } from './planner.ts'
import { remaining, type Step } from './remaining.ts'
import { type Request, requestSchema } from './request.ts'
import { slice } from './slice.ts'
import { TrialThread } from './trial-thread.ts'
import { Turnstile } from './turnstile.ts'

export interface TrialParts {
  core: Core
  warehouse: Warehouse
  exchange: Exchange
  library: Library
  /** Must be empty at each start, since an image fits only the process that wrote it. */
  folder: string
  halted: AbortSignal
}

/** Tries examples on the packages of this peer. Anyone may ask, and pays for the time. */
export function trialService({
  core,
  warehouse,
  exchange,
  library,
  folder,
  halted,
}: TrialParts): HostService {
  const images = new Images(join(folder, 'trial'))
  const blank = {}
  const freeThreads = Array.from(
    { length: trialLimits.threads },
    () => new TrialThread(blank, core.log, halted),
  )
  const turnstile = new Turnstile(core)

  /** A string says why there is none. */
  async function planFor({ name, version }: Step, planner: Planner): Promise<Plan | string> {
    const held = warehouse.versions(name).find(component => component.version === version)
    if (!held) return `${core.members.self.name} does not hold it.`
    try {
      return await planner.plan(held)
    } catch (error) {
      if (error instanceof AreError) return error.message
      throw error
    }
  }

  /** Only for those who have passed the turnstile, so that a thread is free. */
  async function inThread(task: Task, signal: AbortSignal): Promise<Verdict> {
    const thread = freeThreads.pop() as TrialThread
    try {
      return await thread.perform(task, signal)
    } finally {
      freeThreads.push(thread)
    }
  }

  function run(request: Request, owner: PublicKey, signal: AbortSignal): Promise<TrialReport> {
    const planner = new Planner(warehouse, exchange, library, signal)
    return slice(remaining(warehouse, request), async step => {
      const plan = await planFor(step, planner)
      if (typeof plan === 'string') return { hits: [], reason: plan }
      const task = { plan, examples: request.examples, export: request.export }
      return turnstile.pass(owner, signal, () =>
        images.use(plan, image => inThread({ ...task, image }, signal)),
      )
    })
  }

  return {
    run: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([requestSchema]),
      run: ([request], { owner }, signal) => run(request, owner, signal),
    }),
  }
}
