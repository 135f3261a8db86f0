import { z } from 'zod'
import type { CheckReport } from '../../../agents/formats/composition.ts'
import { defineMethod, type HostService } from '../../core/management/services.ts'
import type { Sandboxes } from '../trial/sandboxes.ts'
import { expressionOf } from './code/module-source.ts'
import { validate } from './code/validation.ts'
import { checkSchema, searchSchema } from './request.ts'
import type { Searches } from './searches.ts'

/** Composes programs of packages. Anyone may ask, and pays for the time in the sandboxes. */
export function composerService(sandboxes: Sandboxes): HostService {
  let searches: Promise<Searches> | undefined
  return {
    search: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([searchSchema]),
      async run([request], caller, signal) {
        searches ??= import('./searches.ts').then(({ Searches }) => new Searches(sandboxes))
        return (await searches).slice(request, caller, signal)
      },
    }),
    check: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([checkSchema]),
      async run([request], { owner }, signal): Promise<CheckReport> {
        const validated = await validate(request, sandboxes.accessFor(owner, signal))
        if (typeof validated === 'string') return { fits: false, reason: validated }
        return { fits: true, expression: expressionOf(request.program, request.examples) }
      },
    }),
  }
}
