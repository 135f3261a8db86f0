// What an agent has sent home stays there. Its owner can ask for it from another peer.

import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import { signedSchema } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import { defineCall } from '../../kernel/base/calls.ts'
import { orderTimeoutMs } from '../../kernel/management/orders.ts'
import { second } from '../../limits.ts'
import { fullName } from './input.ts'
import type { Context, PeerParts } from './peer-parts.ts'

export const homeOperations = [
  'result',
  'events',
  'logs',
  'trace',
  'checkpoints',
  'recover',
  'renew',
  'kill-family',
] as const

export type HomeOperation = (typeof homeOperations)[number]

const inputSchema = z.looseObject({
  agent: z.string(),
  wait: z.boolean().optional(),
  timeoutMs: z.number().optional(),
})

type HomeInput = z.infer<typeof inputSchema>

const operate = defineCall({
  name: 'operate',
  request: z.object({
    name: z.enum(homeOperations),
    input: inputSchema,
    mandate: signedSchema.optional(),
  }),
  /** JSON, because a result may nest deeper than a frame may. */
  answer: z.object({ output: z.string().refine(isJsonObject, 'not a JSON object or list') }),
})

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object
  } catch {
    return false
  }
}

/** A wait is made in steps, so that the home soon notices a caller who has gone. */
const stepMs = 20 * second

export function serveRelay(
  { core }: PeerParts,
  perform: (name: HomeOperation, input: HomeInput) => Promise<unknown>,
): void {
  core.calls.serve(operate, async ({ name, input, mandate }, from) => {
    const { self } = core.members
    const agent = fullName(core, input.agent)
    if (homeOf(agent) !== self.name)
      throw new AreError('invalid', `${self.name} is not the home of ${agent}.`)
    core.authority.checkControl({ name: agent, owner: self.owner }, { from, mandate })
    const timeoutMs = Math.min(input.timeoutMs ?? stepMs, stepMs)
    return { output: JSON.stringify(await perform(name, { ...input, timeoutMs })) }
  })
}

/** Returns undefined if the operation is this peer's own to carry out. */
export function relayHome(
  name: string,
  given: unknown,
  context: Context<never>,
): Promise<unknown> | undefined {
  const { core, signal } = context
  const operation = homeOperations.find(other => other === name)
  if (!operation) return undefined
  const input = inputSchema.parse(given)
  const agent = fullName(core, input.agent)
  const home = core.members.named(homeOf(agent))
  if (!home || home.key === core.members.self.key) return undefined

  const deadline = performance.now() + (input.timeoutMs ?? Infinity)
  const ask = async (): Promise<unknown> => {
    for (;;) {
      const timeoutMs = Math.min(Math.max(deadline - performance.now(), 0), stepMs)
      const request = {
        name: operation,
        input: { ...input, agent, timeoutMs },
        mandate: core.authority.mandateFor(agent),
      }
      const output = JSON.parse(
        (await core.calls.call(home.key, operate, request, stepMs + orderTimeoutMs)).output,
      )
      const isPending = output.running === true || (output.items?.length === 0 && !output.ended)
      if (!input.wait || !isPending || performance.now() >= deadline) return output
      signal.throwIfAborted()
    }
  }
  return ask()
}
