import { join } from 'node:path'
import { z } from 'zod'
import type { TrialReport } from '../../../agents/sdk/trial.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Core } from '../../core/core.ts'
import { defineMethod, type HostService } from '../../core/management/services.ts'
import { AreError } from '../../errors.ts'
import type { Exchange } from '../warehouse/exchange.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { Images } from './images.ts'
import { trialLimits } from './limits.ts'
import type { Plan, Verdict } from './messages.ts'
import { Planner } from './planner.ts'
import { remaining, type Step } from './remaining.ts'
import { type Request, requestSchema } from './request.ts'
import { TrialThread } from './trial-thread.ts'
import { Turnstile } from './turnstile.ts'

export interface TrialParts {
  core: Core
  warehouse: Warehouse
  exchange: Exchange
  /** Must be empty at each start, since an image fits only the process that wrote it. */
  folder: string
  halted: AbortSignal
}

/** Tries examples on the packages of this peer. Anyone may ask, and pays for the time. */
export function trialService({
  core,
  warehouse,
  exchange,
  folder,
  halted,
}: TrialParts): HostService {
  const images = new Images(join(folder, 'trial'))
  const thread = new TrialThread(core.log, halted)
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

  async function slice(
    request: Request,
    owner: PublicKey,
    signal: AbortSignal,
  ): Promise<TrialReport> {
    const { examples, export: exported } = request
    const planner = new Planner(warehouse, exchange, signal)
    const perform = (plan: Plan): Promise<Verdict> =>
      turnstile.pass(owner, signal, () =>
        images.use(plan, image =>
          thread.perform({ plan, examples, export: exported, image }, signal),
        ),
      )

    const report: TrialReport = { hits: [], tried: 0, untried: [] }
    const endsAt = performance.now() + trialLimits.sliceMs
    const steps = remaining(warehouse, request)
    for (const step of steps) {
      const plan = await planFor(step, planner)
      const { hits, reason } =
        typeof plan === 'string' ? { hits: [], reason: plan } : await perform(plan)
      report.hits.push(...hits)
      if (reason === undefined) report.tried++
      else report.untried.push({ name: step.name, version: step.version, reason })
      const isOver = performance.now() >= endsAt || isFull(report)
      if (isOver && step !== steps.at(-1)) return { ...report, cursor: step.cursor }
    }
    return report
  }

  return {
    run: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([requestSchema]),
      run: ([request], { owner }, signal) => slice(request, owner, signal),
    }),
  }
}

/** Whether more might not fit into the mail that passes it on. */
function isFull({ hits, untried }: TrialReport): boolean {
  const chars = hits.reduce((sum, { call }) => sum + call.length, 0)
  return hits.length + untried.length >= trialLimits.reportRows || chars >= trialLimits.reportChars
}
