import { z } from 'zod'
import type { CheckReport } from '../../../../agents/apps/mining/formats/composition.ts'
import { AreError } from '../../../errors.ts'
import { levelOf } from '../../../kernel/security/access.ts'
import { type Caller, defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import type { AppHost } from '../../app-host.ts'
import { expressionOf } from './code/module-source.ts'
import { validate } from './code/validation.ts'
import { checkSchema, searchSchema } from './request.ts'
import type { ComposerParts, Searches } from './searches.ts'

/** Composes programs of packages. Anyone may ask, and pays for the time in the sandboxes. */
export function composerService(host: AppHost, parts: ComposerParts): HostService {
  let searches: Promise<Searches> | undefined
  return {
    search: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([searchSchema]),
      async run([request], caller, signal) {
        searches ??= import('./searches.ts').then(({ Searches }) => new Searches(parts))
        return (await searches).slice(request, payerOf(host, request, caller), signal)
      },
    }),
    check: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([checkSchema]),
      async run([request], caller, signal): Promise<CheckReport> {
        const validated = await validate(
          request,
          parts.sandboxes.accessFor(payerOf(host, request, caller), signal),
        )
        if (typeof validated === 'string') return { fits: false, reason: validated }
        return { fits: true, expression: expressionOf(request.program, request.examples) }
      },
    }),
  }
}

function payerOf(host: AppHost, { payer }: { payer?: string | undefined }, caller: Caller): Caller {
  if (payer === undefined || payer === caller.owner) return caller
  const level = levelOf(host, payer) === 'guest' ? 'guest' : 'member'
  if (caller.level === 'owner') return { ...caller, owner: payer, level }
  throw new AreError('forbidden', "Only the peer's owner may name another payer.")
}
