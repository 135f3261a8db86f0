import { z } from 'zod'
import { taclLimits } from '../../../../agents/apps/workflow/formats/tacl/limits.ts'
import type { TaclReply } from '../../../../agents/apps/workflow/formats/tacl/reply.ts'
import { homeOf } from '../../../../agents/formats/names.ts'
import { toJson } from '../../../../agents/formats/state-codec.ts'
import { encodeGiven, oneAgent } from '../../../doors/api/input.ts'
import { AreError, type ErrorCode } from '../../../errors.ts'
import { isHad } from '../../../kernel/persistence/desks.ts'
import { day, second } from '../../../limits.ts'
import { ask } from '../../consulting.ts'
import { operation } from '../parts.ts'

/** It may come from anybody's agent, which may answer with the text alone. */
const replySchema = z.union([
  z.object({ reply: z.string(), bindings: z.array(z.record(z.string(), z.string())).default([]) }),
  z.string().transform(reply => ({ reply, bindings: [] })),
])

const refusals = new Map<string, ErrorCode>([
  ['not-understood', 'invalid'],
  ['refuse', 'forbidden'],
  ['failure', 'conflict'],
])

export const tacl = operation({
  summary: 'Tell or ask an agent in TACL',
  input: oneAgent.extend({
    message: z.string(),
    forget: z.boolean().default(false),
    timeoutMs: z.number().positive().max(day).default(taclLimits.replyMs),
  }),
  async run({ message, forget, timeoutMs, ...input }, { host, signal }): Promise<TaclReply> {
    const agent = host.agents.fullName(input.agent)
    const draft = {
      performative: forget ? 'untell' : /\?[\s.}]*$/.test(message.slice(-100)) ? 'ask' : 'tell',
      language: 'TACL',
      content: encodeGiven(message, 'message'),
    }
    const reply = await ask({ host, signal }, agent, draft, timeoutMs)
    if (!reply) {
      const reason = `${agent} did not answer within ${timeoutMs / second} s. \`are peers\` shows whether ${homeOf(agent)} is connected.`
      throw new AreError('timeout', reason)
    }
    const said = toJson(reply.content)
    const code = isHad(reply.sender) ? 'not-found' : refusals.get(reply.performative)
    const parsed = replySchema.safeParse(said)
    if (!code && parsed.success) return parsed.data
    const reason = code && (typeof said === 'string' ? said : Object(said).reason)
    throw new AreError(code ?? 'conflict', String(reason ?? `${agent} did not answer in TACL.`))
  },
})
