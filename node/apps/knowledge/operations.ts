import { z } from 'zod'
import type { AnswerBundle } from '../../../agents/apps/knowledge/sdk/knowledge.ts'
import { toJson } from '../../../agents/formats/state-codec.ts'
import { encodeGiven, nothing } from '../../doors/api/input.ts'
import { AreError } from '../../errors.ts'
import { levelSchema } from '../../kernel/security/policy.ts'
import { second } from '../../limits.ts'
import { ask } from '../consulting.ts'
import { reachablePeer } from '../reachable-peer.ts'
import { infoOf } from './bases.ts'
import { knowledgeLimits } from './limits.ts'
import { type Context, operation } from './parts.ts'
import { baseName, loadSchema } from './requests.ts'

const oneBase = z.object({ kb: z.string() })

/** It may come from another peer. */
const bundleSchema = z.object({
  answers: z.array(z.custom<Record<string, string>>(isAnswer)),
  variables: z.array(z.string()),
  kb: z.array(z.string()),
  pattern: z.string(),
  prefixes: z.record(z.string(), z.string()).optional(),
  continuation: z.union([z.enum(['none', 'end']), z.object({ handle: z.string() })]),
  reason: z.string().optional(),
})

const load = operation({
  summary: 'Load RDF files into a knowledge base',
  input: loadSchema.extend({ kb: baseName }),
  run: ({ kb, ...sources }, { knowledge, signal, progress }: Context<{ read: number }>) =>
    knowledge.bases.load(kb, sources, signal, read => progress({ read })),
})

const list = operation({
  summary: 'List the knowledge bases',
  input: nothing,
  run: async (_, { knowledge }) => (await knowledge.bases.list()).map(infoOf),
})

const remove = operation({
  summary: 'Remove a knowledge base',
  input: oneBase,
  async run({ kb }, { knowledge }) {
    const [base] = await knowledge.bases.named([kb])
    knowledge.bases.remove(kb)
    return { kb, triples: base?.triples ?? 0 }
  },
})

const setLevel = operation({
  summary: 'Set who may query a knowledge base',
  input: oneBase.extend({ level: levelSchema }),
  async run({ kb, level }, { knowledge }) {
    await knowledge.bases.named([kb])
    knowledge.bases.setLevel(kb, level)
    return { kb, level }
  },
})

/** One bundle from a peer's query agent. The rest of the input is a query or a handle, which that peer checks. */
const query = operation({
  summary: 'Query knowledge bases',
  input: z.looseObject({ at: z.string().optional() }),
  async run({ at, ...request }, { host, signal }): Promise<AnswerBundle> {
    const agent = `QueryAgent@${reachablePeer(host, at)}`
    const { replyMs } = knowledgeLimits
    const content = encodeGiven(request, 'query')
    const draft = { performative: 'query-ref', content }
    const reply = await ask({ host, signal }, agent, draft, replyMs)
    if (!reply) {
      const message = `${agent} did not answer within ${replyMs / second} s. \`are inspect ${agent}\` shows why.`
      throw new AreError('timeout', message)
    }
    const said = toJson(reply.content)
    const bundle = bundleSchema.safeParse(said)
    if (reply.performative === 'inform' && bundle.success) return bundle.data
    const reason = String(Object(said).reason ?? `${agent} did not answer with a bundle.`)
    throw new AreError(reply.performative === 'failure' ? 'conflict' : 'invalid', reason)
  },
})

export const operations = {
  'kb-load': load,
  'kb-list': list,
  'kb-remove': remove,
  'kb-level': setLevel,
  query,
}

function isAnswer(value: unknown): boolean {
  return value instanceof Object && Object.values(value).every(term => typeof term === 'string')
}
