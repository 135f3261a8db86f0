import { z } from 'zod'
import type { AnswerBundle, QueryOutcome } from '../../../agents/apps/knowledge/sdk/knowledge.ts'
import { grants, whyLevel } from '../../../agents/formats/levels.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import { AreError, type ErrorCode } from '../../errors.ts'
import { levelFor } from '../../kernel/security/access.ts'
import { levelSchema } from '../../kernel/security/policy.ts'
import { defineMethod, type HostService } from '../../kernel/turns/services.ts'
import type { AppHost } from '../app-host.ts'
import { infoOf } from './bases.ts'
import type { Asker, Knowledge } from './knowledge.ts'
import { baseName, loadSchema, schemaFor } from './requests.ts'

class Misfit extends AreError {}

/** Each base has a level of its own, so the methods that read are open to all. */
const readLevel = 'guest'
const refusals: ErrorCode[] = ['invalid', 'not-found', 'forbidden']
const askerSchema = z.object({
  sender: z.string(),
  owner: z.string(),
  level: levelSchema,
  loweredBy: z.string().optional(),
})

export function knowledgeService(host: AppHost, knowledge: Knowledge): HostService {
  function answer(asker: Asker, request: unknown): Promise<AnswerBundle> {
    const { data, error } = schemaFor(request).safeParse(request)
    if (data) return knowledge.answer(asker, data).catch(error => explained(asker, error))
    const faults = error.issues
      .slice(0, 5)
      .map(({ path, message }) => [...path, message.slice(0, 200)].join(': '))
    throw new Misfit('invalid', `That is not a query or a handle. ${faults.join('. ')}.`)
  }

  /** A base above the asker's level is not told from a missing one, so its route may be the cause. */
  function explained(asker: Asker, error: unknown): never {
    if (asker.loweredBy === undefined || !(error instanceof AreError) || error.code !== 'not-found')
      throw error
    const why = whyLevel(asker.agent, asker, host.members.self.name)
    throw new AreError(error.code, `${error.message} ${why}.`)
  }

  /** The host sees only the query agent, whose level is the highest, so the asker's is checked here. */
  async function answerFor(asker: Asker, request: unknown): Promise<QueryOutcome> {
    try {
      const needed = levelFor(host.policy, 'knowledge', 'query', readLevel)
      if (!grants(asker.level, needed)) {
        const message = `knowledge.query needs the level ${needed}, and ${whyLevel(asker.agent, asker, host.members.self.name)}.`
        throw new AreError('forbidden', message)
      }
      const shortage = host.credits.shortage(asker.owner)
      if (shortage) throw new AreError('forbidden', `${asker.agent} may not query. ${shortage}`)
      return { performative: 'inform', content: await answer(asker, request) }
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      const content = { reason: error.message }
      if (error instanceof Misfit) return { performative: 'not-understood', content }
      // The kernel records the refusal of a message whose route has lowered its level.
      if (error.code === 'forbidden' && asker.loweredBy === undefined) {
        const { agent } = asker
        host.audit.record({ kind: 'refusal', peer: homeOf(agent), agent, ...content })
      }
      return { performative: refusals.includes(error.code) ? 'refuse' : 'failure', content }
    }
  }

  return {
    bases: defineMethod({
      kind: 'read',
      level: readLevel,
      args: z.tuple([]),
      run: async (_, { level }) => (await knowledge.bases.list(level)).map(infoOf),
    }),
    query: defineMethod({
      kind: 'read',
      level: readLevel,
      args: z.tuple([z.unknown()]),
      run: ([request], caller) => answer(caller, request),
    }),
    answerFor: defineMethod({
      kind: 'read',
      level: 'owner',
      args: z.tuple([askerSchema, z.unknown()]),
      run([{ sender, ...standing }, request], caller) {
        // Whoever opens this method to others must not thereby let them speak as anyone.
        const asker = caller.level === 'owner' ? { agent: sender, ...standing } : caller
        return answerFor(asker, request)
      },
    }),
    load: defineMethod({
      kind: 'job',
      level: 'owner',
      args: z.tuple([baseName, loadSchema]),
      run([name, load], caller, signal) {
        if (load.files && caller.level !== 'owner')
          throw new AreError('forbidden', "Only the peer's owner may load its files. Give `text`.")
        return knowledge.bases.load(name, load, signal)
      },
    }),
    remove: defineMethod({
      kind: 'write',
      level: 'owner',
      args: z.tuple([baseName]),
      run: ([name]) => knowledge.bases.remove(name),
    }),
  }
}
