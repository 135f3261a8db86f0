import { z } from 'zod'
import type { TrialReport } from '../../../../agents/apps/packages/sdk/trial.ts'
import { AreError } from '../../../errors.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { AppHost } from '../../app-host.ts'
import type { VisibleWarehouse, WarehouseFor } from '../catalogue/visible.ts'
import type { Plan } from './messages.ts'
import type { Planner } from './planner.ts'
import { remaining, type Step } from './remaining.ts'
import { type Request, requestSchema } from './request.ts'
import type { Access, Sandboxes } from './sandboxes.ts'
import { slice } from './slice.ts'

/** Tries examples on the packages of this peer. Anyone may ask, and pays for the time. */
export function trialService(
  host: AppHost,
  warehouseFor: WarehouseFor,
  sandboxes: Sandboxes,
): HostService {
  /** A string says why there is none. */
  async function planFor(
    { name, version }: Step,
    planner: Planner,
    warehouse: VisibleWarehouse,
  ): Promise<Plan | string> {
    const held = warehouse.versions(name).find(component => component.version === version)
    if (!held) return `${host.members.self.name} does not hold it.`
    try {
      return await planner.plan(held)
    } catch (error) {
      if (error instanceof AreError) return error.message
      throw error
    }
  }

  function run(
    request: Request,
    { planner, perform }: Access,
    warehouse: VisibleWarehouse,
  ): Promise<TrialReport> {
    return slice(remaining(warehouse, request), async step => {
      const plan = await planFor(step, planner, warehouse)
      if (typeof plan === 'string') return { hits: [], reason: plan }
      return perform(plan, { kind: 'examples', examples: request.examples, export: request.export })
    })
  }

  return {
    run: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([requestSchema]),
      run: ([request], caller, signal) =>
        run(request, sandboxes.accessFor(caller, signal), warehouseFor(caller.level)),
    }),
  }
}
